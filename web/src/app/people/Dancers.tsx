/** One device, several dancers: a shared screen, and a guardian's phone. */

import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { startAfresh } from "../address";
import { type Api, call, pages } from "../api";
import { CouplesLink } from "../couples/Link";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Field, Form, Loaded, Page } from "../ui";
import { MemberConsent } from "./Consent";

const switchTo = (member_id: string, pin?: string) =>
  call("POST /api/me/switch", { member_id, pin }).then(() => startAfresh());

export const switchBack = (password?: string) =>
  call("POST /api/me/switch-back", { password }).then(() => startAfresh());

export function useDancers() {
  const me = useMe();
  return useLoad(async () => {
    const all = (await pages("GET /api/me/dancers")).flatMap((page) => page.dancers);
    return all.filter((each) => each.member_id !== me.member_id).sort((a, b) => a.name.localeCompare(b.name));
  });
}

export function Dancers() {
  const load = useDancers();
  return (
    <Page title={words.dancers.title} lead={words.dancers.lead}>
      <Card>
        <Loaded load={load}>{(all) => (all.length ? <DancerPicker dancers={all} /> : words.dancers.none)}</Loaded>
      </Card>
    </Page>
  );
}

export function DancerPicker({ dancers }: { dancers: Api["Dancer"][] }) {
  const [chosen, choose] = useState<Api["Dancer"]>();
  if (chosen) {
    return (
      <div class="stack pin" ref={(box) => box?.querySelector("input")?.focus()}>
        <Form label={words.dancers.go} action={({ text }) => switchTo(chosen.member_id, text("pin"))}>
          <Field
            label={words.dancers.pin(chosen.name)}
            name="pin"
            type="password"
            inputMode="numeric"
            maxLength={4}
            autocomplete="one-time-code"
          />
        </Form>
        <button type="button" class="link" onClick={() => choose(undefined)}>
          {words.dancers.notMe}
        </button>
      </div>
    );
  }
  return (
    <div class="dancers">
      {dancers.map((dancer) => (
        <button key={dancer.member_id} type="button" onClick={() => choose(dancer)}>
          {dancer.name}
        </button>
      ))}
    </div>
  );
}

export function FinishButton() {
  return <Form secondary label={words.dancers.finish} action={() => switchBack()} />;
}

export function Family() {
  const { children } = useMe();
  return (
    <Page title={words.sections.family} lead={children.length ? words.family.lead : words.family.none}>
      <div class="columns">
        {children.map(({ member_id, name }) => (
          <Card key={member_id} title={name}>
            <div class="buttons">
              <Form label={words.family.handOver(name)} action={() => switchTo(member_id)} />
              <a class="button" href={`#/members/${member_id}`}>
                {peopleWords.family.progress}
              </a>
              <a class="button" href={`#/report/${member_id}`}>
                {peopleWords.family.report}
              </a>
              <CouplesLink dancer_id={member_id} />
            </div>
            <h3>{words.consent.title}</h3>
            <MemberConsent member_id={member_id} />
            <a href={`#/members/${member_id}/data`}>{peopleWords.family.more(name)}</a>
          </Card>
        ))}
      </div>
    </Page>
  );
}
