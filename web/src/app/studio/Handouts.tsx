/** Invitations and consent requests for everyone who lacks one, and how each member stands. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Copyable, type Entries, Field, Form, Loaded } from "../ui";
import { MemberList } from "./Find";
import { describeConsent } from "./Guardians";

const { slips: say } = studioWords;

export function Consents() {
  const standings = ["minor", "no_guardian", "not_asked", "asked", "refused", "agreed"] as const;
  const send = (again: boolean) => call("POST /api/roster/consent-requests", { again });
  return <Round words={studioWords.consent} standings={standings} send={send} describe={describeConsent} />;
}

export function Invitations() {
  const send = (again: boolean) => call("POST /api/roster/invitations", { again });
  return <Round words={studioWords.invite} standings={["not_invited", "invited"]} send={send} />;
}

interface RoundProps {
  words: typeof studioWords.invite;
  standings: readonly [Api["Standing"], ...Api["Standing"][]];
  send: (again: boolean) => Promise<Api["Slips"]>;
  describe?: (found: Api["RosterMember"]) => string;
}

function Round({ words, standings, send, describe }: RoundProps) {
  const load = useLoad(() => call("GET /api/roster", { page_size: 1 }));
  const [standing, setStanding] = useState(standings[0]);
  const [slips, setSlips] = useState<Api["Slip"][]>();

  async function start({ ticked }: Entries) {
    const made = await send(ticked("again"));
    if (!made.slips.length) return say.nobody;
    setSlips(made.slips);
    load.again();
  }

  if (slips) return <Slips slips={slips} onDone={() => setSlips(undefined)} />;
  return (
    <Loaded load={load}>
      {({ counts, mails }) => (
        <>
          <Card title={words.title} hint={`${words.hint} ${mails ? say.mails : say.noMail}`}>
            <Form label={words.action} action={start}>
              <Field type="checkbox" name="again" label={words.again} hint={say.againHint} />
            </Form>
          </Card>
          <Card title={words.list}>
            <div class="pills">
              {standings.map((each) => (
                <button key={each} type="button" aria-pressed={each === standing} onClick={() => setStanding(each)}>
                  {studioWords.standings[each]} {counts.find((count) => count.standing === each)?.members ?? 0}
                </button>
              ))}
            </div>
            <MemberList filter={{ standing }} empty={words.none} describe={describe} />
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Slips({ slips, onDone }: { slips: Api["Slip"][]; onDone: () => void }) {
  const { studio_name } = useMe();
  const toHand = slips.filter((slip) => !slip.mailed);
  const mailed = slips.length - toHand.length;
  const told = [mailed && say.mailed(mailed), toHand.length && say.toHand(toHand.length)].filter(Boolean).join(" ");
  return (
    <Printout told={told} onDone={onDone}>
      {toHand.map(({ name, child_name, email, url, qr_code, expires_at }) => (
        <li key={url}>
          <div>
            <h2>{name}</h2>
            <small>{email}</small>
            <p>{child_name ? say.consent(studio_name, child_name) : say.invite(studio_name)}</p>
            <small>{say.until(expires_at)}</small>
          </div>
          <img src={qr_code} alt={say.code} />
          <small class="studio-on-paper">{url}</small>
          <Copyable label={say.link(name)} value={url} />
        </li>
      ))}
    </Printout>
  );
}

/** On paper, only its items are shown, with lines to cut along. */
export function Printout({
  told,
  onDone,
  children,
}: {
  told: string;
  onDone: () => void;
  children: ComponentChildren[];
}) {
  const heading = useRef<HTMLParagraphElement>(null);
  useEffect(() => heading.current?.focus(), []);
  return (
    <>
      <Card>
        <p ref={heading} tabIndex={-1} class="studio-told">
          {told}
        </p>
        <div class="buttons">
          {children.length > 0 && (
            <button type="button" class="button primary" onClick={() => print()}>
              {studioWords.print}
            </button>
          )}
          <button type="button" class="button" onClick={onDone}>
            {say.back}
          </button>
        </div>
      </Card>
      <ul class="studio-printout">{children}</ul>
    </>
  );
}
