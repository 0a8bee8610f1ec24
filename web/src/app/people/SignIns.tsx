/** A member's password and devices. */

import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { call, pages } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, type Entries, Field, Form, Loaded, Row, Rows } from "../ui";

const { password, signIns } = peopleWords;

export function SignIns() {
  const load = useLoad(async () => (await pages("GET /api/sign-ins")).flatMap((page) => page.sign_ins));
  const end = (sign_in_id: string) => call("DELETE /api/sign-ins/{sign_in_id}", { sign_in_id }).then(load.again);
  return (
    <>
      {useMe().member?.email && <Password onChange={load.again} />}
      <Card title={signIns.title}>
        <Loaded load={load}>
          {(all) => (
            <Rows empty="">
              {all.map((each) => (
                <Row key={each.sign_in_id} name={signIns.name(each)} detail={signIns.detail(each)}>
                  {!each.current && <Form secondary label={signIns.end} action={() => end(each.sign_in_id)} />}
                </Row>
              ))}
            </Rows>
          )}
        </Loaded>
      </Card>
    </>
  );
}

function Password({ onChange }: { onChange: () => void }) {
  const load = useLoad(async () => (await call("GET /api/me")).member?.has_password ?? false);

  async function change({ text }: Entries) {
    await call("PUT /api/me/password", { current_password: text("current"), password: text("new") });
    load.again();
    onChange();
    return password.done;
  }

  return (
    <Card title={password.title} hint={password.hint}>
      <Form clears secondary label={password.action} action={change}>
        <input hidden readOnly autocomplete="username" value={useMe().member?.email} />
        {load.value !== false && (
          <Field label={password.current} name="current" type="password" autocomplete="current-password" />
        )}
        <Field
          label={words.link.password}
          hint={words.link.passwordHint}
          name="new"
          type="password"
          minLength={10}
          autocomplete="new-password"
        />
      </Form>
    </Card>
  );
}
