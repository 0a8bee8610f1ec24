import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import { useMe } from "../me";
import { Card, Copyable, type Entries, Field, Form, Row, Rows } from "../ui";
import { MemberPicker, StandingTag } from "./Find";

const say = studioWords.member;

/** Who answered, when and how, or else what is missing. */
export function describeConsent({ member, guardians, standings }: Api["RosterMember"]): string {
  const giver = guardians.find((each) => each.member_id === member?.consent_record?.giver_id);
  const missing = standings.map((each) => studioWords.consent.missing[each]).join("");
  return missing || (member ? peopleWords.answer(member, giver?.name) : "");
}

export function mailedLink(labels: { label: string; hint: string }, url: string, isMailed: boolean) {
  return <Copyable label={labels.label} hint={isMailed ? `${labels.hint} ${say.mailed}` : labels.hint} value={url} />;
}

interface Props {
  child: Api["Member"];
  found: Api["RosterMember"];
  mails: boolean;
  onChange: () => void;
}

export function Guardians({ child: { member_id, name, guardian_ids }, found, mails, onChange }: Props) {
  const isOwner = useMe().role === "owner";
  const setIds = (ids: string[]) =>
    call("PUT /api/members/{member_id}/guardians", { member_id, guardian_ids: ids }).then(onChange);
  const mayLink = (each: Api["Member"]) =>
    (each.role === "guardian" || (!each.minor && (isOwner || each.role === "student"))) &&
    !guardian_ids.includes(each.member_id);

  async function ask({ member_id: guardian_id, email }: Api["Relative"]) {
    const { url } = await call("POST /api/members/{member_id}/consent-request", { member_id, guardian_id });
    onChange();
    return mailedLink(words.member.consent, url, mails && email !== "");
  }

  const unlink = async (guardian: Api["Relative"]) =>
    confirm(say.confirmUnlink(guardian.name, name)) && setIds(guardian_ids.filter((id) => id !== guardian.member_id));

  async function add({ text }: Entries) {
    const guardian = await call("POST /api/members", { name: text("name"), email: text("email"), role: "guardian" });
    await setIds([...guardian_ids, guardian.member_id]);
  }

  return (
    <Card title={words.member.guardians}>
      <StandingTag {...found} />
      <p class="quiet">{describeConsent(found)}</p>
      {found.guardians.length > 0 && (
        <Rows empty="">
          {found.guardians.map((guardian) => (
            <Row key={guardian.member_id} name={guardian.name} detail={guardian.email}>
              <div class="buttons">
                <Form secondary label={words.member.getConsent} action={() => ask(guardian)} />
                <Form secondary label={say.unlink} action={() => unlink(guardian)} />
                <a class="button" href={`#/members/${guardian.member_id}`}>
                  {say.open}
                </a>
              </div>
            </Row>
          ))}
        </Rows>
      )}
      <details key={guardian_ids.length} open={!guardian_ids.length}>
        <summary>{words.member.addGuardian}</summary>
        <div class="stack">
          <MemberPicker
            label={say.findGuardian}
            fits={mayLink}
            pick={(each) => setIds([...guardian_ids, each.member_id])}
          />
          <h3>{say.orNew}</h3>
          <Form label={words.member.linkGuardian} action={add}>
            <Field label={say.guardianName} name="name" autocomplete="off" />
            <Field label={say.guardianEmail} name="email" type="email" required={false} autocomplete="off" />
          </Form>
        </div>
      </details>
    </Card>
  );
}
