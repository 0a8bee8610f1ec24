/** Export and erasure, of a member or of the whole studio. */

import "./people.css";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { peopleWords } from "../../text/people";
import { moveOn } from "../address";
import { type Api, call, Refusal } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Copyable, Field, Form, Loaded, Page, Waiting } from "../ui";

const { data, erase } = peopleWords;

export function MemberData({ member, children }: { member: Api["Member"]; children?: ComponentChildren }) {
  const { member_id, name } = member;
  const start = () => call("POST /api/members/{member_id}/erasure", { member_id, with_lessons: true });
  return (
    <Card title={member_id === useMe().member_id ? data.own : data.of(name)} hint={data.hint}>
      <Export member_id={member_id} />
      {children}
      <Erase name={name} what={erase.what(member)} start={start} />
    </Card>
  );
}

export function Export({ member_id }: { member_id?: string }) {
  const [export_id, setId] = useState("");
  const start = async () => setId((await call("POST /api/exports", { member_id })).export_id);
  return export_id ? <ExportProgress export_id={export_id} /> : <Form secondary label={data.start} action={start} />;
}

function ExportProgress({ export_id }: { export_id: string }) {
  const load = useLoad(
    () => call("GET /api/exports/{export_id}", { export_id }),
    ({ ready }) => !ready && 1,
  );
  return (
    <Loaded load={load}>
      {({ ready, expires_at }) =>
        ready ? (
          <div class="stack" role="status">
            <a class="button primary" href={`/api/exports/${export_id}/file`} download>
              {data.download}
            </a>
            <small>{data.until(expires_at)}</small>
          </div>
        ) : (
          <Waiting>{data.making}</Waiting>
        )
      }
    </Loaded>
  );
}

const plain = (name: string) => name.normalize().trim().replace(/\s+/g, " ").toLowerCase();

export function Erase({ name, what, start }: { name: string; what: string; start: () => Promise<Api["Erasure"]> }) {
  async function confirmed(typed: string) {
    if (plain(typed) !== plain(name)) throw new Refusal(400, erase.mismatch(name));
    // That page needs no sign-in, which may be the first thing to go.
    moveOn(`#erasure=${(await start()).erasure_id}`);
  }
  return (
    <details class="people-danger">
      <summary>{erase.offer(name)}</summary>
      <Form label={erase.action} action={({ text }) => confirmed(text("typed"))}>
        <p>{what}</p>
        <Field label={erase.type(name)} name="typed" autocomplete="off" />
      </Form>
    </details>
  );
}

export function ErasureProgress({ erasure_id }: { erasure_id: string }) {
  const load = useLoad(
    () => call("GET /auth/erasures/{erasure_id}", { erasure_id }),
    ({ complete, waiting_rigs }) => !complete && (waiting_rigs ? 10 : 1),
  );
  return (
    <Page
      narrow
      title={load.value?.complete ? erase.done : erase.running}
      back={{ href: "#/", label: words.missing.home }}
    >
      <Card>
        <Loaded load={load}>
          {({ complete, waiting_rigs }) =>
            complete ? (
              <p>{erase.complete}</p>
            ) : (
              <>
                <Waiting>{waiting_rigs ? erase.rigs(waiting_rigs) : erase.working}</Waiting>
                <Copyable {...erase.later} value={`${location.origin}/#erasure=${erasure_id}`} />
              </>
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
