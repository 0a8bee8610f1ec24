import { words } from "../../text/app";
import { type Api, call, pages } from "../api";
import { useLoad } from "../load";
import { Card, Copyable, type Entries, Field, Form, Loaded, Page, Row, Rows, Tag } from "../ui";
import { Fleet, Parked } from "./Fleet";

/** The operator's page. */
export default function Studios() {
  const load = useLoad(async () => (await pages("GET /api/operator/studios")).flatMap((page) => page.accounts));

  async function create({ text }: Entries) {
    const owner = { owner_name: text("owner"), owner_email: text("email") };
    const made = await call("POST /api/operator/studios", { name: text("name"), ...owner });
    load.again();
    return invitation(made);
  }

  return (
    <Page title={words.sections.studios}>
      <div class="columns">
        <Card title={words.studios.all}>
          <Loaded load={load}>{(accounts) => <Rows empty={words.studios.none}>{accounts.map(studioRow)}</Rows>}</Loaded>
        </Card>
        <Card title={words.studios.add}>
          <Form clears label={words.studios.create} action={create}>
            <Field label={words.studios.name} name="name" />
            <Field label={words.studios.owner} name="owner" autocomplete="off" />
            <Field label={words.studios.email} name="email" type="email" autocomplete="off" />
          </Form>
        </Card>
        <Fleet />
        <Parked />
      </div>
    </Page>
  );
}

function studioRow({ studio, usage, owner_accepted }: Api["StudioAccount"]) {
  if (!studio || !usage) return null;
  const { studio_id } = studio;
  const invite = () => call("POST /api/operator/studios/{studio_id}/invitation", { studio_id }).then(invitation);
  return (
    <Row key={studio_id} name={studio.name} detail={words.studios.usage(usage.seats, usage.rigs)}>
      {studio.demo && <Tag>{words.studios.synthetic}</Tag>}
      {studio.suspended && <Tag>{words.studios.suspended}</Tag>}
      {!owner_accepted && <Form secondary label={words.studios.inviteAgain} action={invite} />}
    </Row>
  );
}

function invitation({ invitation_url }: Api["NewStudio"]) {
  return <Copyable {...words.member.invitation} value={invitation_url} />;
}
