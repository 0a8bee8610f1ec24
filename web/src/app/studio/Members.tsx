import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { type Api, call, pages } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, type Entries, Field, Form, Loaded, Missing, Page, Row, Rows, Tag } from "../ui";
import { MemberPage } from "./Member";

export async function loadMembers(): Promise<Api["Member"][]> {
  const members = (await pages("GET /api/members")).flatMap((page) => page.members);
  return members.sort((a, b) => a.name.localeCompare(b.name));
}

export default function Members({ path: [member_id] }: AreaProps) {
  const me = useMe();
  if (member_id) return <MemberPage member_id={member_id} />;
  return me.teaches ? <Everyone /> : <Missing />;
}

function Everyone() {
  const load = useLoad(loadMembers);
  return (
    <Page title={words.sections.members}>
      <div class="columns">
        <Card title={words.members.add}>
          <AddMember />
        </Card>
        <Card title={words.members.all}>
          <Loaded load={load}>
            {(members) => (
              <Rows empty="">
                {members.map((member) => (
                  <Row
                    key={member.member_id}
                    href={`#/members/${member.member_id}`}
                    name={member.name}
                    detail={words.members.describe(member)}
                  >
                    {member.minor && !member.consent?.recording && <Tag>{words.members.noConsent}</Tag>}
                  </Row>
                ))}
              </Rows>
            )}
          </Loaded>
        </Card>
      </div>
    </Page>
  );
}

type Kind = "child" | "student" | "guardian" | "teacher" | "owner";

function AddMember() {
  const [kind, setKind] = useState<Kind>("child");
  const kinds: Kind[] = ["child", "student", "guardian"];
  if (useMe().role === "owner") kinds.push("teacher", "owner");

  async function add({ text }: Entries) {
    const role = kind === "child" ? "student" : kind;
    const member = { name: text("name"), email: text("email"), role, minor: kind === "child" } as const;
    location.hash = `#/members/${(await call("POST /api/members", member)).member_id}`;
  }

  return (
    <Form label={words.members.action} action={add}>
      <Field label={words.name} name="name" autocomplete="off" />
      <Choice
        label={words.members.role}
        options={kinds.map((each) => [each, words.members.kinds[each]])}
        onChange={(event) => setKind(event.currentTarget.value as Kind)}
      />
      <Field
        label={words.email}
        hint={kind === "child" ? words.members.childEmail : undefined}
        required={kind !== "child"}
        name="email"
        type="email"
        autocomplete="off"
      />
    </Form>
  );
}
