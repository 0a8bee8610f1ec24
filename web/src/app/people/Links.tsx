/** Where the links that the service prints or mails lead. */

import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { startAfresh } from "../address";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Field, Form, Loaded, Page } from "../ui";
import { ConsentForm } from "./Consent";
import { ErasureProgress } from "./Data";

type Described = Api["LinkDescription"] & { token: string };

export function LinkPage({ kind, token }: { kind: string; token: string }) {
  return kind === "erasure" ? <ErasureProgress erasure_id={token} /> : <SingleUse kind={kind} token={token} />;
}

function SingleUse({ kind, token }: { kind: string; token: string }) {
  const load = useLoad(async () => {
    if (kind !== "sign-in") return call("POST /auth/describe-link", { token });
    await call("POST /auth/link", { token });
    startAfresh();
  });
  if (load.value?.kind === "consent") return <AnswerConsent {...load.value} token={token} />;
  if (load.value) return <ChoosePassword {...load.value} token={token} />;
  const back = { href: "#/", label: words.signIn.title };
  return (
    <Page narrow title={load.failure ? words.link.failed : words.link.opening} back={load.failure ? back : undefined}>
      <Loaded load={load}>{() => null}</Loaded>
    </Page>
  );
}

function ChoosePassword({ token, kind, studio_name, member_name, email }: Described) {
  const title = kind === "invite" ? words.link.welcome(studio_name) : words.link.reset;
  const choose = (password: string) => call("POST /auth/password", { token, password }).then(() => startAfresh());
  return (
    <Page narrow title={title} lead={words.list(member_name, studio_name)}>
      <Card>
        <Form label={words.link.choose} action={({ text }) => choose(text("password"))}>
          {email && <Field label={words.email} value={email} readOnly autocomplete="username" />}
          <Field
            label={words.link.password}
            hint={words.link.passwordHint}
            name="password"
            type="password"
            minLength={10}
            autocomplete="new-password"
          />
        </Form>
      </Card>
    </Page>
  );
}

function AnswerConsent({ token, child_name, studio_name, member_name, ...link }: Described) {
  const [answer, setAnswer] = useState<Api["Consent"]>();
  if (answer) {
    return (
      <Page narrow title={words.consent.thanks} lead={words.consent.outcome(child_name, answer.recording)}>
        <Card>{words.consent.toChange}</Card>
      </Page>
    );
  }
  return (
    <Page narrow title={words.consent.of(child_name)} lead={words.consent.asks(studio_name, member_name)}>
      <Card>
        <p>{words.consent.kept(link.retention_days, link.video_days)}</p>
        <ConsentForm
          consent={link.consent}
          save={(consent) => call("POST /auth/consent", { token, consent }).then(setAnswer)}
        />
      </Card>
    </Page>
  );
}
