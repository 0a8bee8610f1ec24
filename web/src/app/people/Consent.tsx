import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Field, Form, Loaded } from "../ui";

const CHOICES = ["recording", "keeping_video", "training"] as const;

interface Props {
  consent: Api["Consent"] | null;
  save: (consent: Api["Consent"]) => Promise<unknown>;
}

export function ConsentForm({ consent, save }: Props) {
  return (
    <Form
      label={words.consent.save}
      action={async ({ ticked }) => {
        await save({
          recording: ticked("recording"),
          keeping_video: ticked("keeping_video"),
          training: ticked("training"),
        });
        return words.consent.saved;
      }}
    >
      {CHOICES.map((name) => (
        <Field key={name} type="checkbox" name={name} defaultChecked={consent?.[name]} {...words.consent[name]} />
      ))}
    </Form>
  );
}

/** Read afresh, since another guardian may have answered. This route also works in a suspended studio. */
export function MemberConsent({ member_id }: { member_id: string }) {
  const me = useMe();
  const load = useLoad(async () => {
    const { member, children } = await call("GET /api/me");
    return [member, ...children].find((each) => each?.member_id === member_id) ?? null;
  });
  const save = (consent: Api["Consent"]) =>
    call("PUT /api/members/{member_id}/consent", { member_id, consent }).then(load.again);
  const giver = load.value?.consent_record?.giver_id === me.member_id ? peopleWords.you : peopleWords.otherGuardian;
  return (
    <Loaded load={load}>
      {(member) => (
        <>
          <ConsentForm consent={member?.consent ?? null} save={save} />
          <small>
            {member && peopleWords.answer(member, giver)} {peopleWords.withdrawing}
          </small>
        </>
      )}
    </Loaded>
  );
}
