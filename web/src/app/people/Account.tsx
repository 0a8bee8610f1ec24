import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { startAfresh } from "../address";
import { call } from "../api";
import { useMe } from "../me";
import { forgetAll } from "../record/kept";
import { Card, Choice, type Entries, Field, Form, Page } from "../ui";
import { MemberConsent } from "./Consent";
import { DancerPicker, switchBack, useDancers } from "./Dancers";
import { MemberData } from "./Data";
import { SignIns } from "./SignIns";

const SHARED = "shared";

export function Account() {
  const me = useMe();
  const own = me.kind === "own" && me.member;
  return (
    <Page
      narrow={!own}
      title={words.sections.account}
      lead={words.list(me.member?.name, me.role && words.roles[me.role])}
    >
      {me.kind === "lent" && (
        <>
          <Card title={words.account.back}>
            <Form label={words.account.goBack} action={({ text }) => switchBack(text("password"))}>
              <Field label={words.account.guardianPassword} name="password" type="password" autocomplete="off" />
            </Form>
          </Card>
          <Siblings />
        </>
      )}
      {me.role === "operator" && <SignIns />}
      {own && (
        <div class="columns">
          <div class="stack">
            <ApproveDevice />
            {me.dances && !own.minor && (
              <Card title={words.consent.title}>
                <MemberConsent member_id={me.member_id} />
              </Card>
            )}
          </div>
          <div class="stack">
            <SignIns />
            {!own.minor && <MemberData member={own} />}
          </div>
        </div>
      )}
      <Form secondary label={words.account.signOut} action={signOut} />
    </Page>
  );
}

async function signOut() {
  if (!(await forgetAll(() => confirm(words.account.unsent)))) return;
  await call("POST /api/sign-out");
  startAfresh();
}

function Siblings() {
  const siblings = useDancers().value;
  return siblings?.length ? (
    <Card title={words.account.sibling}>
      <DancerPicker dancers={siblings} />
    </Card>
  ) : null;
}

function ApproveDevice() {
  const me = useMe();
  const options: [string, string][] = me.children.map((child) => [child.member_id, child.name]);
  options.push(["", words.approve.me]);
  if (me.teaches) options.push([SHARED, words.approve.shared]);

  async function approve({ text }: Entries) {
    const who = text("who") === SHARED ? { shared: true } : { child_id: text("who") || undefined };
    await call("POST /api/device-codes/approval", { code: text("code"), device_name: text("device"), ...who });
    return words.approve.done;
  }

  return (
    <Card title={words.approve.title} hint={words.approve.hint}>
      <Form clears label={words.approve.action} action={approve}>
        <Field label={words.approve.code} name="code" autocomplete="off" autocapitalize="characters" />
        {options.length > 1 && <Choice label={words.approve.who} name="who" options={options} />}
        <Field
          label={peopleWords.signIns.deviceName}
          hint={peopleWords.signIns.deviceHint}
          name="device"
          required={false}
        />
      </Form>
    </Card>
  );
}
