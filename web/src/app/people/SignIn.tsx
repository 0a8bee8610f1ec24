import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { startAfresh } from "../address";
import { type Api, call, Refusal, signInChanged } from "../api";
import { useLoad } from "../load";
import { Card, Field, Form, Loaded, Page, Waiting } from "../ui";

const back = { href: "#/", label: words.signIn.title };

/** It leaves the address alone, so that signing in leads to the page that was asked for. */
export function SignIn() {
  const [choice, setChoice] = useState<{ email: string; password: string; others: Api["StudioName"][] }>();

  async function signIn(email: string, password: string, studio_id?: string) {
    const { other_studios } = await call("POST /auth/sign-in", { email, password, studio_id });
    if (studio_id || !other_studios.length) signInChanged();
    else {
      const first = { studio_id: "", name: (await call("GET /api/me")).studio_name };
      setChoice({ email, password, others: [first, ...other_studios] });
    }
  }

  if (choice) {
    const { email, password, others } = choice;
    return (
      <Page narrow title={words.signIn.whichStudio}>
        <Card>
          {others.map(({ studio_id, name }) => (
            <Form
              key={studio_id}
              label={name}
              action={async () => (studio_id ? signIn(email, password, studio_id) : signInChanged())}
            />
          ))}
        </Card>
      </Page>
    );
  }
  return (
    <Page narrow title={words.signIn.title} lead={words.signIn.lead}>
      <Card>
        <Form label={words.signIn.title} action={({ text }) => signIn(text("email"), text("password"))}>
          <Field label={words.email} name="email" type="email" autocomplete="username" />
          <Field label={words.password} name="password" type="password" autocomplete="current-password" />
        </Form>
        <a href="#/forgot">{words.forgot.title}</a>
      </Card>
      <Card title={words.code.offer} hint={words.code.offerHint}>
        <a href="#/code" class="button">
          {words.code.title}
        </a>
      </Card>
    </Page>
  );
}

export function Forgot() {
  const ask = (email: string) => call("POST /auth/forgot-password", { email }).then(() => words.forgot.sent);
  return (
    <Page narrow title={words.forgot.title} lead={words.forgot.lead} back={back}>
      <Card>
        <Form label={words.forgot.action} action={({ text }) => ask(text("email"))}>
          <Field label={words.email} name="email" type="email" autocomplete="username" />
        </Form>
      </Card>
    </Page>
  );
}

export function DeviceSignIn() {
  const load = useLoad(() => call("POST /auth/device-codes"));
  return (
    <Page narrow title={words.code.title} lead={words.code.lead(location.host)} back={back}>
      <Card>
        <Loaded load={load}>{(code) => <Approval key={code.secret} {...code} onExpired={load.again} />}</Loaded>
      </Card>
    </Page>
  );
}

function Approval({ code, secret, onExpired }: Api["DeviceCode"] & { onExpired: () => void }) {
  async function ask() {
    try {
      await call("POST /auth/device-codes/sign-in", { secret });
      startAfresh();
    } catch (error) {
      if (!(error instanceof Refusal) || ![404, 409].includes(error.status)) throw error;
      if (error.status === 404) onExpired();
    }
    return null;
  }

  const load = useLoad(ask, () => 2);
  return (
    <>
      <p class="code">{code}</p>
      <Loaded load={load}>{() => <Waiting>{words.code.waiting}</Waiting>}</Loaded>
    </>
  );
}
