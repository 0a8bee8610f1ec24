import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Choice, Field, Table } from "../ui";
import { MemberPicker } from "./Find";
import { Paged } from "./Paged";

const say = studioWords.audit;

export function AuditLog({ member_id }: { member_id?: string }) {
  const [kind, setKind] = useState<Api["AuditKind"]>();
  const [before, setBefore] = useState<string>();
  const filter = { member_id, kind, before };

  function endOf(day: string) {
    const end = new Date(`${day}T23:59:59.999`);
    // A year that is still being typed is not one that the service takes.
    return end.getFullYear() > 1970 && end.getFullYear() < 3000 ? end.toISOString() : undefined;
  }

  return (
    <Card title={say.title} hint={say.hint}>
      <div class="studio-fields">
        <MemberPicker
          label={say.person}
          pick={async (member) => location.assign(`#/studio/audit/${member.member_id}`)}
        />
        <Choice
          label={studioWords.members.show}
          options={Object.entries(say.filters)}
          onChange={(event) => setKind((event.currentTarget.value as Api["AuditKind"]) || undefined)}
        />
        <Field
          label={say.until}
          type="date"
          required={false}
          onChange={(event) => setBefore(endOf(event.currentTarget.value))}
        />
      </div>
      {member_id && <Only member_id={member_id} />}
      <Paged
        key={JSON.stringify(filter)}
        fetchPage={(page_token) => call("GET /api/studio/audit", { ...filter, page_token })}
      >
        {(pages) =>
          pages[0].entries.length ? (
            <div class="studio-audit">
              <Table label={say.entries} columns={say.columns}>
                {pages.flatMap(({ entries, names }) => entries.map((entry) => entryRow(entry, names)))}
              </Table>
            </div>
          ) : (
            <p class="quiet">{say.none}</p>
          )
        }
      </Paged>
    </Card>
  );
}

function Only({ member_id }: { member_id: string }) {
  const { value } = useLoad(() => call("GET /api/members/{member_id}", { member_id }));
  return <a href="#/studio/audit">{say.anyone(value?.name ?? "…")}</a>;
}

function entryRow(entry: Api["AuditEntry"], names: Record<string, string>) {
  const person = (id: string) => names[id] && <a href={`#/studio/audit/${id}`}>{names[id]}</a>;
  return (
    <tr>
      <td>{words.moment(entry.made_at)}</td>
      <td>{person(entry.actor_id) || say.actor(entry.actor_role)}</td>
      <td>
        {entry.kind && entry.kind !== "change" && <strong>{say.kinds[entry.kind]}: </strong>}
        {say.action(entry)}
      </td>
      <td>{person(entry.member_id)}</td>
    </tr>
  );
}
