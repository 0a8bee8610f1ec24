import { words } from "../../text/app";
import { type Api, call, pages } from "../api";
import { useLoad } from "../load";
import { Card, Copyable, Field, Form, Loaded, Page, Row, Rows, Tag } from "../ui";

export async function loadRigs(): Promise<Api["Rig"][]> {
  return (await pages("GET /api/rigs")).flatMap((page) => page.rigs);
}

export default function Rigs() {
  const load = useLoad(loadRigs, () => 5);

  async function add(name: string) {
    const code = await call("POST /api/rigs", { name });
    load.again();
    return pairing(code);
  }

  return (
    <Page title={words.sections.rigs} lead={words.rigs.lead}>
      <div class="columns">
        <Card title={words.rigs.all}>
          <Loaded load={load}>
            {(rigs) => <Rows empty={words.rigs.none}>{rigs.map((rig) => rigRow(rig, load.again))}</Rows>}
          </Loaded>
        </Card>
        <Card title={words.rigs.add}>
          <Form clears label={words.rigs.action} action={({ text }) => add(text("name"))}>
            <Field label={words.name} hint={words.rigs.nameHint} name="name" autocomplete="off" />
          </Form>
        </Card>
      </div>
    </Page>
  );
}

function rigRow({ rig_id, name, paired, online, health }: Api["Rig"], onRemoved: () => void) {
  const remove = async () =>
    confirm(words.rigs.confirm(name)) && call("DELETE /api/rigs/{rig_id}", { rig_id }).then(onRemoved);
  const renew = () => call("POST /api/rigs/{rig_id}/code", { rig_id }).then(pairing);
  return (
    <Row key={rig_id} name={name} detail={online ? health?.alerts.join(" ") : paired ? words.rigs.offlineHint : ""}>
      <Tag good={online}>{online ? words.rigs.online : paired ? words.rigs.offline : words.rigs.unpaired}</Tag>
      {!online && (
        <div class="buttons">
          <Form secondary label={words.rigs.renew} action={renew} />
          <Form secondary label={words.rigs.remove} action={remove} />
        </div>
      )}
    </Row>
  );
}

function pairing({ code, expires_at }: Api["PairingCode"]) {
  return (
    <div class="stack">
      <Copyable {...words.rigs.pair(expires_at)} value={`eightcount edge pair ${location.origin} ${code}`} />
      <Copyable label={words.rigs.connect} value="eightcount edge connect" />
    </div>
  );
}
