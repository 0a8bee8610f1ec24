/** Finding members among hundreds. */

import { useEffect, useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Field, Form, Loaded, Row, Rows, Tag } from "../ui";
import { Paged } from "./Paged";

const say = studioWords.members;
const PAUSE_MS = 200;
const TAGGED: Api["Standing"][] = [
  "no_guardian",
  "not_asked",
  "asked",
  "refused",
  "agreed",
  "not_invited",
  "invited",
  "removed",
];

export interface Filter {
  text?: string;
  role?: Api["Role"];
  standing?: Api["Standing"];
}

/** It tells of the text once typing pauses. */
export function SearchField({ label, onSearch }: { label: string; onSearch: (text: string) => void }) {
  const [typed, setTyped] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => onSearch(typed.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <Field
      label={label}
      type="search"
      required={false}
      maxLength={200}
      autocomplete="off"
      onInput={(event) => setTyped(event.currentTarget.value)}
    />
  );
}

export function StandingTag({ standings }: Pick<Api["RosterMember"], "standings">) {
  const standing = standings.find((each) => TAGGED.includes(each));
  return standing ? <Tag good={standing === "agreed"}>{studioWords.standings[standing]}</Tag> : null;
}

interface ListProps {
  filter: Filter;
  empty: string;
  describe?: (found: Api["RosterMember"]) => string;
}

export function MemberList({ filter, empty, describe = say.describe }: ListProps) {
  const row = (each: Api["RosterMember"]) =>
    each.member && (
      <Row
        key={each.member.member_id}
        href={`#/members/${each.member.member_id}`}
        name={each.member.name}
        detail={describe(each)}
      >
        <StandingTag {...each} />
      </Row>
    );
  return (
    <Paged key={JSON.stringify(filter)} fetchPage={(page_token) => call("GET /api/roster", { ...filter, page_token })}>
      {(pages) => (
        <div class="studio-list">
          {pages[0].found > 0 && <small role="status">{say.found(pages[0].found)}</small>}
          <Rows empty={empty}>{pages.flatMap((page) => page.members.map(row))}</Rows>
        </div>
      )}
    </Paged>
  );
}

interface PickerProps {
  label: string;
  fits?: (member: Api["Member"]) => boolean;
  pick: (member: Api["Member"]) => Promise<unknown>;
}

export function MemberPicker({ label, ...rest }: PickerProps) {
  const [text, setText] = useState("");
  return (
    <div class="stack studio-picker">
      <SearchField label={label} onSearch={setText} />
      {text && <Candidates key={text} text={text} {...rest} />}
    </div>
  );
}

function Candidates({ text, fits = () => true, pick }: Omit<PickerProps, "label"> & { text: string }) {
  const load = useLoad(async () => {
    const { members } = await call("GET /api/roster", { text });
    return members.flatMap(({ member }) => (member && fits(member) ? [member] : [])).slice(0, 5);
  });
  return (
    <Loaded load={load}>
      {(members) => (
        <Rows empty={say.noCandidate}>
          {members.map((member) => (
            <li key={member.member_id}>
              <Form secondary label={say.candidate(member)} action={() => pick(member)} />
            </li>
          ))}
        </Rows>
      )}
    </Loaded>
  );
}
