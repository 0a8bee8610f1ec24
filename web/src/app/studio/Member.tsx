/** One member, for the studio's staff or their guardian. */

import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { type Api, call } from "../api";
import { loadLessons } from "../lessons/Lessons";
import { Takes } from "../lessons/Takes";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, Copyable, type Entries, Field, Form, Loaded, Page, Row, Rows, Tag } from "../ui";
import { loadMembers } from "./Members";

type Member = Api["Member"];

export function MemberPage({ member_id }: { member_id: string }) {
  const me = useMe();
  const load = useLoad(() => call("GET /api/members/{member_id}", { member_id }));
  const section = me.teaches ? "members" : "family";
  const back = { href: `#/${section}`, label: words.sections[section] };
  return (
    <Loaded load={load}>
      {(member) => (
        <Page title={member.name} lead={words.members.describe(member)} back={back}>
          <div class="columns">
            <div class="stack">
              {me.teaches && member.minor && <Guardians child={member} onChange={load.again} />}
              {member_id !== me.member_id && <Access member={member} />}
            </div>
            {member.role !== "guardian" && <Dancing dancer_id={member_id} />}
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Access({ member: { member_id, role, joined, email } }: { member: Member }) {
  const say = words.member;
  const invite = async () => {
    const route = joined ? "POST /api/members/{member_id}/password-reset" : "POST /api/members/{member_id}/invitation";
    return <Copyable {...(joined ? say.reset : say.invitation)} value={(await call(route, { member_id })).url} />;
  };
  const newPin = async () => (
    <>
      <p class="code">{(await call("POST /api/members/{member_id}/pin", { member_id })).pin}</p>
      {say.pinHint}
    </>
  );
  return (
    <Card title={say.access}>
      {useMe().teaches && email && <Form secondary label={joined ? say.getReset : say.getInvitation} action={invite} />}
      {role === "student" && <Form secondary label={say.getPin} action={newPin} />}
      {role !== "student" && !email && <p class="quiet">{say.noEmail}</p>}
    </Card>
  );
}

function Guardians({ child, onChange }: { child: Member; onChange: () => void }) {
  const { member_id, guardian_ids } = child;
  const load = useLoad(loadMembers);
  const ask = async (guardian_id: string) => {
    const { url } = await call("POST /api/members/{member_id}/consent-request", { member_id, guardian_id });
    return <Copyable {...words.member.consent} value={url} />;
  };
  const link = async (id: string) => {
    load.again();
    await call("PUT /api/members/{member_id}/guardians", { member_id, guardian_ids: [...guardian_ids, id] });
    onChange();
  };
  const isOwner = useMe().role === "owner";
  const mayLink = (member: Member) => member.role === "guardian" || (isOwner && !member.minor);
  const isLinked = (member: Member) => guardian_ids.includes(member.member_id);
  return (
    <Card title={words.member.guardians}>
      <Tag good={child.consent?.recording}>
        {child.consent?.recording ? words.members.hasConsent : words.members.noConsent}
      </Tag>
      <Loaded load={load}>
        {(members) => (
          <>
            <Rows empty={words.member.noGuardian}>
              {members.filter(isLinked).map((guardian) => (
                <Row key={guardian.member_id} name={guardian.name} detail={guardian.email}>
                  <Form secondary label={words.member.getConsent} action={() => ask(guardian.member_id)} />
                </Row>
              ))}
            </Rows>
            <details open={!guardian_ids.length}>
              <summary>{words.member.addGuardian}</summary>
              <AddGuardian
                key={guardian_ids.length}
                known={members.filter((each) => mayLink(each) && !isLinked(each))}
                link={link}
              />
            </details>
          </>
        )}
      </Loaded>
    </Card>
  );
}

function AddGuardian({ known, link }: { known: Member[]; link: (guardian_id: string) => Promise<void> }) {
  const [chosen, choose] = useState("");
  const options = known.map((each): [string, string] => [each.member_id, words.list(each.name, each.email)]);

  async function add({ text }: Entries) {
    const person = { name: text("name"), email: text("email"), role: "guardian" } as const;
    await link(chosen || (await call("POST /api/members", person)).member_id);
  }

  return (
    <Form label={words.member.linkGuardian} action={add}>
      {known.length > 0 && (
        <Choice
          label={words.roles.guardian}
          options={[["", words.member.newGuardian], ...options]}
          onChange={(event) => choose(event.currentTarget.value)}
        />
      )}
      {!chosen && <Field label={words.name} name="name" autocomplete="off" />}
      {!chosen && <Field label={words.email} name="email" type="email" autocomplete="off" />}
    </Form>
  );
}

function Dancing({ dancer_id }: { dancer_id: string }) {
  const load = useLoad(async () => (await loadLessons()).filter((lesson) => lesson.state === "ready"));
  return (
    <Loaded load={load}>
      {(lessons) => (
        <div class="stack">
          <Takes dancer_id={dancer_id} lessons={lessons} />
          <Card title={words.member.byLesson}>
            <Rows empty={words.lessons.none}>
              {lessons.map(({ lesson_id, title }) => (
                <Row key={lesson_id} href={`#/lessons/${lesson_id}/${dancer_id}`} name={title} />
              ))}
            </Rows>
          </Card>
        </div>
      )}
    </Loaded>
  );
}
