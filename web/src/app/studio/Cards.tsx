import { useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import { type Api, call, pages } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, type Entries, Field, Form } from "../ui";
import { Printout } from "./Handouts";

const say = studioWords.cards;

export function SignInCards() {
  const { studio_name } = useMe();
  const load = useLoad(async () => (await pages("GET /api/classes")).flatMap((page) => page.classes));
  const classes = load.value?.filter((each) => each.dancer_ids.length) ?? [];
  const [made, setMade] = useState<Api["Cards"]>();

  async function make({ text, ticked }: Entries) {
    if (ticked("renew") && !confirm(say.confirm)) return;
    const member_ids = classes.find((each) => each.class_id === text("class"))?.dancer_ids;
    const reply = await call("POST /api/roster/cards", { member_ids, renew: ticked("renew") });
    return reply.cards.length ? setMade(reply) : say.nobody;
  }

  if (made) {
    return (
      <Printout told={say.ready(made.cards.length)} onDone={() => setMade(undefined)}>
        {made.cards.map(({ name, pin }) => (
          <li key={name + pin}>
            <div>
              <small>{studio_name}</small>
              <h2>{name}</h2>
              <p>
                {say.pin} <strong class="studio-pin">{pin}</strong>
              </p>
            </div>
            <img src={made.qr_code} alt={studioWords.slips.code} />
            <small>
              {say.how} {made.url}
            </small>
          </li>
        ))}
      </Printout>
    );
  }
  const options = classes.map((each): [string, string] => [each.class_id, each.name]);
  return (
    <div class="columns">
      <Card title={say.title} hint={say.hint}>
        <Form label={say.action} action={make}>
          {options.length > 0 && <Choice label={say.whose} name="class" options={[["", say.all], ...options]} />}
          <Field type="checkbox" name="renew" label={say.renew} hint={say.renewHint} />
        </Form>
      </Card>
    </div>
  );
}
