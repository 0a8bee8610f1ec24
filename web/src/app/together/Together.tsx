import "./together.css";
import { words as common } from "../../text/app";
import { togetherWords as words } from "../../text/together";
import { call } from "../api";
import type { AreaProps } from "../areas";
import { Paged } from "../studio/Paged";
import { Card, Page, Row, Rows, Tag } from "../ui";
import { Fit } from "./Fit";
import { NewRehearsal } from "./New";
import { RehearsalPage } from "./Rehearsal";

export default function Together({ path: [first, part = ""] }: AreaProps) {
  if (!first) return <All />;
  return first === "new" ? <NewRehearsal /> : <RehearsalPage rehearsal_id={first} part={part} />;
}

function All() {
  return (
    <Page title={common.sections.together} lead={words.list.lead}>
      <div class="buttons">
        <a class="button primary" href="#/together/new">
          {words.list.add}
        </a>
        <a class="button" href="#/couples">
          {words.list.levels}
        </a>
      </div>
      <div class="together-split">
        <Card title={words.list.all}>
          <Paged fetchPage={(page_token) => call("GET /api/rehearsals", { page_token })}>
            {(pages) => (
              <Rows empty={words.list.none}>
                {pages
                  .flatMap((page) => page.rehearsals)
                  .map((each) => (
                    <Row
                      key={each.rehearsal_id}
                      href={`#/together/${each.rehearsal_id}`}
                      name={words.titleOf(each)}
                      detail={common.list(words.describe(each), words.dancersOf(each))}
                    >
                      {each.state && each.state !== "ready" && <Tag>{words.states[each.state]}</Tag>}
                    </Row>
                  ))}
              </Rows>
            )}
          </Paged>
        </Card>
        <Fit />
      </div>
    </Page>
  );
}
