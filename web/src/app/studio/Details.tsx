/** A member's name, role and address, and removing them. */

import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { studioWords } from "../../text/studio";
import { type Api, call, signInChanged } from "../api";
import { useMe } from "../me";
import { Card, Choice, type Entries, Field, Form } from "../ui";

const say = studioWords.member;
type Kind = keyof typeof words.members.kinds;
type Member = Api["Member"];

export function detailsOf({ text }: Entries) {
  const kind = text("kind") as Kind | "";
  const standing = kind ? { role: kind === "child" ? ("student" as const) : kind, minor: kind === "child" } : {};
  return { name: text("name"), email: text("email"), ...standing };
}

export function MemberFields({ member }: { member?: Member }) {
  const [kind, setKind] = useState((!member || member.minor ? "child" : member.role) as Kind);
  const isOwner = useMe().role === "owner";
  const kinds: Kind[] = ["child", "student", "guardian"];
  if (isOwner) kinds.push("teacher", "owner");
  return (
    <>
      <Field label={words.name} name="name" defaultValue={member?.name} maxLength={200} autocomplete="off" />
      {(isOwner || !member) && (
        <Choice
          label={words.members.role}
          name="kind"
          value={kind}
          options={kinds.map((each) => [each, words.members.kinds[each]])}
          onChange={(event) => setKind(event.currentTarget.value as Kind)}
        />
      )}
      <Field
        label={words.email}
        hint={kind === "child" && !member ? words.members.childEmail : undefined}
        required={kind === "teacher" || kind === "owner"}
        defaultValue={member?.email}
        name="email"
        type="email"
        autocomplete="off"
      />
    </>
  );
}

export function Details({ member, onChange }: { member: Member; onChange: () => void }) {
  const { member_id } = member;
  const isMe = member_id === useMe().member_id;

  async function save(entries: Entries) {
    const details = detailsOf(entries);
    const { role = member.role, minor = member.minor, email } = details;
    const losesAddress = !isMe && member.email && email.toLowerCase() !== member.email;
    if ((role !== member.role || minor !== member.minor || losesAddress) && !confirm(say.changeWarning)) return;
    await call("PATCH /api/members/{member_id}", { member_id, ...details });
    (isMe ? signInChanged : onChange)();
    return studioWords.saved;
  }

  const remove = async () =>
    confirm(say.confirmRemove(member.name)) && call("DELETE /api/members/{member_id}", { member_id }).then(onChange);
  return (
    <Card title={say.details}>
      <Form label={studioWords.save} action={save}>
        <MemberFields member={member} />
      </Form>
      <Form secondary label={say.remove} action={remove} />
    </Card>
  );
}
