/** One member, for the studio's staff or their guardian. */

import { words } from "../../text/app";
import { moveWords } from "../../text/moves";
import { peopleWords } from "../../text/people";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import { Agenda } from "../classes/Agenda";
import { loadLessons } from "../lessons/Lessons";
import { Takes } from "../lessons/Takes";
import { useLoad } from "../load";
import { useMe } from "../me";
import { ProgressByMove } from "../moves/ByMove";
import { MemberData } from "../people/Data";
import { Card, Form, Loaded, Missing, Page, Row, Rows } from "../ui";
import { Details } from "./Details";
import { Guardians, mailedLink } from "./Guardians";

const say = studioWords.member;
type Member = Api["Member"];

export function MemberPage({ member_id, dataOnly }: { member_id: string; dataOnly: boolean }) {
  const me = useMe();
  const child = me.children.find((each) => each.member_id === member_id);
  if (me.teaches && !(child && dataOnly)) return <ForStaff member_id={member_id} />;
  if (!child) return <Missing />;
  return (
    <Page title={child.name} back={{ href: "#/family", label: words.sections.family }}>
      {dataOnly ? (
        <div class="columns">
          <Card title={words.member.access}>
            <NewPin member_id={member_id} />
          </Card>
          <MemberData member={child} />
        </div>
      ) : (
        <Dancing dancer_id={member_id} />
      )}
    </Page>
  );
}

function ForStaff({ member_id }: { member_id: string }) {
  const me = useMe();
  const load = useLoad(() => call("GET /api/roster", { member_id }));
  const restore = () => call("POST /api/members/{member_id}/restore", { member_id }).then(load.again);
  const back = { href: "#/members", label: words.sections.members };
  return (
    <Loaded load={load}>
      {({ members: [found], mails }) => {
        if (!found?.member) return <Missing />;
        const { member } = found;
        const isManaged = me.role === "owner" || member.role === "student" || member.role === "guardian";
        const isChangeable = isManaged && !member.removed;
        return (
          <Page title={member.name} lead={words.members.describe(member)} back={back}>
            <div class="columns">
              <div class="stack">
                {member.removed && (
                  <Card>
                    <p>{say.removed}</p>
                    {isManaged && <Form label={say.restore} action={restore} />}
                  </Card>
                )}
                {isChangeable && member.minor && (
                  <Guardians child={member} found={found} mails={mails} onChange={load.again} />
                )}
                {found.children.length > 0 && <Children all={found.children} />}
                {isChangeable && member_id !== me.member_id && <Access member={member} mails={mails} />}
                {isChangeable && <Details member={member} onChange={load.again} />}
              </div>
              <div class="stack">
                {member.role !== "guardian" && <Dancing dancer_id={member_id} />}
                {me.role === "owner" && (
                  <MemberData member={member}>
                    <a href={`#/studio/audit/${member_id}`}>{say.audit}</a>
                  </MemberData>
                )}
              </div>
            </div>
          </Page>
        );
      }}
    </Loaded>
  );
}

function Children({ all }: { all: Api["Relative"][] }) {
  return (
    <Card title={say.children}>
      <Rows empty="">
        {all.map(({ member_id, name }) => (
          <Row key={member_id} href={`#/members/${member_id}`} name={name} />
        ))}
      </Rows>
    </Card>
  );
}

function Access({ member: { member_id, role, joined, email }, mails }: { member: Member; mails: boolean }) {
  const { access, reset, invitation, getReset, getInvitation, noEmail } = words.member;
  const invite = async () => {
    const route = joined ? "POST /api/members/{member_id}/password-reset" : "POST /api/members/{member_id}/invitation";
    return mailedLink(joined ? reset : invitation, (await call(route, { member_id })).url, mails);
  };
  return (
    <Card title={access}>
      {email && <Form secondary label={joined ? getReset : getInvitation} action={invite} />}
      {role === "student" && <NewPin member_id={member_id} />}
      {role !== "student" && !email && <p class="quiet">{noEmail}</p>}
    </Card>
  );
}

function NewPin({ member_id }: { member_id: string }) {
  const renew = async () => (
    <>
      <p class="code">{(await call("POST /api/members/{member_id}/pin", { member_id })).pin}</p>
      {words.member.pinHint}
    </>
  );
  return <Form secondary label={words.member.getPin} action={renew} />;
}

function Dancing({ dancer_id }: { dancer_id: string }) {
  const load = useLoad(async () => (await loadLessons()).filter((lesson) => lesson.state === "ready"));
  return (
    <Loaded load={load}>
      {(lessons) => (
        <div class="stack">
          <a class="button" href={`#/report/${dancer_id}`}>
            {peopleWords.family.report}
          </a>
          <Agenda dancer_id={dancer_id} />
          <ProgressByMove dancer_id={dancer_id} />
          <Takes dancer_id={dancer_id} lessons={lessons} />
          <a class="button" href={`#/moves/practice/${dancer_id}`}>
            {moveWords.practice.title}
          </a>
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
