import "./couples.css";
import type { ComponentChildren } from "preact";
import { words as common } from "../../text/app";
import { coupleWords as words } from "../../text/couples";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Paged } from "../studio/Paged";
import { Card, Loaded, Page, Row, Rows } from "../ui";
import { Label } from "./Label";
import { Levels } from "./Levels";
import { CouplePage } from "./Review";

export default function Couples({ path: [rehearsal_id] }: AreaProps) {
  const { teaches } = useMe();
  if (rehearsal_id) return <CouplePage rehearsal_id={rehearsal_id} />;
  return teaches ? <ForStaff /> : <ForFamily />;
}

function ForStaff() {
  const levels = useLoad(() => call("GET /api/couple-levels"));
  const row = (couple: Api["Couple"]) => (
    <li key={couple.rehearsal_id} class="couple-row">
      <div>
        <a href={`#/couples/${couple.rehearsal_id}`}>{words.namesOf(couple)}</a>
        <small>{words.describe(couple)}</small>
      </div>
      <Label couple={couple} onChange={levels.again} />
    </li>
  );
  return (
    <Page
      title={words.title}
      lead={words.list.staffLead}
      back={{ href: "#/together", label: common.sections.together }}
    >
      <a class="button primary" href="#/together/new">
        {words.list.add}
      </a>
      <div class="couple-split">
        <Card title={words.list.heading} hint={words.list.hint}>
          <List empty={words.list.noneForStaff} row={row} />
        </Card>
        <div class="stack">
          <Loaded load={levels}>
            {({ sequences, couples_needed }) =>
              sequences.map((each) => (
                <Levels key={each.sequence} levels={each} needed={couples_needed} onChange={levels.again} />
              ))
            }
          </Loaded>
        </div>
      </div>
    </Page>
  );
}

function ForFamily() {
  const me = useMe();
  const row = (couple: Api["Couple"]) => (
    <Row
      key={couple.rehearsal_id}
      href={`#/couples/${couple.rehearsal_id}`}
      name={words.namesOf(couple)}
      detail={words.describe(couple)}
    />
  );
  const dancers = [...(me.dances ? [{ member_id: me.member_id, name: "" }] : []), ...me.children];
  return (
    <Page title={words.title} lead={words.list.lead}>
      {dancers.map(({ member_id, name }) => (
        <Card key={member_id} title={name}>
          <List dancer_id={member_id} empty={words.list.none} row={row} />
        </Card>
      ))}
    </Page>
  );
}

type ListProps = { dancer_id?: string; empty: string; row: (couple: Api["Couple"]) => ComponentChildren };

function List({ dancer_id, empty, row }: ListProps) {
  return (
    <Paged fetchPage={(page_token) => call("GET /api/couples", { dancer_id, page_token })}>
      {(pages) => <Rows empty={empty}>{pages.flatMap((page) => page.couples).map(row)}</Rows>}
    </Paged>
  );
}
