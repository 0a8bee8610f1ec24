import "./studio.css";
import type { FunctionComponent } from "preact";
import { useState } from "preact/hooks";
import { words } from "../../text/app";
import { studioWords } from "../../text/studio";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, type Entries, Form, Missing, Page, Tabs } from "../ui";
import { SignInCards } from "./Cards";
import { detailsOf, MemberFields } from "./Details";
import { type Filter, MemberList, SearchField } from "./Find";
import { Consents, Invitations } from "./Handouts";
import { Import } from "./Import";
import { MemberPage } from "./Member";

const say = studioWords.members;
type Tab = keyof typeof say.tabs;
const PAGES: Record<Tab, FunctionComponent> = {
  "": Everyone,
  add: AddMember,
  import: Import,
  consent: Consents,
  invite: Invitations,
  cards: SignInCards,
};

export default function Members({ path: [first = "", part] }: AreaProps) {
  const me = useMe();
  if (/^[0-9a-f]{32}$/.test(first)) return <MemberPage member_id={first} dataOnly={part === "data"} />;
  const tabs = (Object.keys(PAGES) as Tab[]).filter((tab) => tab !== "import" || me.role === "owner");
  const tab = tabs.find((each) => each === first);
  if (!me.teaches || tab === undefined) return <Missing />;
  const Shown = PAGES[tab];
  return (
    <Page title={words.sections.members}>
      <Tabs label={say.tabsLabel} tabs={tabs.map((each) => [`#/members${each && `/${each}`}`, say.tabs[each]])} />
      <Shown />
    </Page>
  );
}

function Everyone() {
  const [text, setText] = useState("");
  const [shown, setShown] = useState("");
  const isOwner = useMe().role === "owner";
  const isAlone = useLoad(() => call("GET /api/members", { page_size: 2 })).value?.members.length === 1;
  const filter: Filter =
    shown in say.roles ? { role: shown as Api["Role"] } : { standing: (shown as Api["Standing"]) || undefined };
  return (
    <>
      {isAlone && isOwner && (
        <Card>
          <p>{say.alone}</p>
          <a class="button primary" href="#/members/import">
            {say.importRoster}
          </a>
        </Card>
      )}
      <Card>
        <div class="studio-fields">
          <SearchField label={say.search} onSearch={setText} />
          <Choice
            label={say.show}
            options={[["", say.everyone], ...Object.entries({ ...say.roles, ...studioWords.standings })]}
            onChange={(event) => setShown(event.currentTarget.value)}
          />
        </div>
        <MemberList filter={{ ...filter, text }} empty={say.none} />
      </Card>
    </>
  );
}

function AddMember() {
  async function add(entries: Entries) {
    const { role = "student", ...details } = detailsOf(entries);
    location.hash = `#/members/${(await call("POST /api/members", { role, ...details })).member_id}`;
  }
  return (
    <div class="columns">
      <Card title={words.members.add}>
        <Form label={say.add} action={add}>
          <MemberFields />
        </Form>
      </Card>
    </div>
  );
}
