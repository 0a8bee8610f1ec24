import { useEffect, useState } from "preact/hooks";
import { classWords } from "../../text/classes";
import { moveOn } from "../address";
import { type Api, call, explain } from "../api";
import { useLoad } from "../load";
import { Card, Choice, type Entries, Field, Form, Loaded, Page, Row, Rows, Warning } from "../ui";
import { byName, type ClassProps } from "./ClassPage";
import { LEVELS } from "./pieces";

const { settings, list } = classWords;
const [STUDENTS_SHOWN, STUDENTS_FETCHED] = [12, 50];

export function Settings({ overview, onChange }: ClassProps) {
  const { class_id, name } = overview;
  const [failure, setFailure] = useState("");
  const [level, setLevel] = useState(overview.level ?? "advanced");

  const attempt = (change: Promise<unknown>) =>
    change
      .then(() => "", explain)
      .then(setFailure)
      .then(onChange);

  async function save({ text }: Entries) {
    await call("PATCH /api/classes/{class_id}", { class_id, name: text("name"), level });
    onChange();
    return settings.saved;
  }

  async function remove() {
    if (!confirm(settings.confirm(name))) return;
    await call("DELETE /api/classes/{class_id}", { class_id });
    moveOn("#/classes");
  }

  const row = ({ dancer_id, name, own_level }: Api["ClassDancer"]) => (
    <Row key={dancer_id} name={name}>
      <span class="field">
        <select
          aria-label={settings.ownLevel(name)}
          value={own_level ?? ""}
          onChange={({ currentTarget: { value } }) =>
            attempt(
              call("PUT /api/members/{dancer_id}/level", { dancer_id, level: (value || undefined) as Api["Level"] }),
            )
          }
        >
          {[["", settings.asClass], ...LEVELS].map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      </span>
      <button
        type="button"
        class="link"
        aria-label={settings.removeName(name)}
        onClick={() => attempt(call("PATCH /api/classes/{class_id}", { class_id, leaving_ids: [dancer_id] }))}
      >
        {settings.remove}
      </button>
    </Row>
  );

  return (
    <Page title={settings.open} back={{ href: `#/classes/${class_id}`, label: name }}>
      <div class="columns">
        <div class="stack">
          <AddDancers overview={overview} onChange={onChange} />
          <Card title={settings.inClass} hint={settings.levelHint}>
            <Warning>{failure}</Warning>
            <div class="classes-roll">
              <Rows empty={settings.nobody}>{byName(overview.dancers).map(row)}</Rows>
            </div>
          </Card>
        </div>
        <Card title={settings.about} hint={list.levelHint}>
          <Form label={settings.save} action={save}>
            <Field label={list.name} name="name" maxLength={80} defaultValue={name} autoComplete="off" />
            <Choice
              label={list.level}
              options={LEVELS}
              value={level}
              onChange={(event) => setLevel(event.currentTarget.value as Api["Level"])}
            />
          </Form>
          <Form secondary label={settings.delete} action={remove} />
        </Card>
      </div>
    </Page>
  );
}

function AddDancers({ overview: { class_id, dancers }, onChange }: ClassProps) {
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<Api["Member"][]>([]);
  const load = useLoad(() => call("GET /api/roster", { role: "student", text: search, page_size: STUDENTS_FETCHED }));
  useEffect(() => (load.value ? load.again() : undefined), [search]);
  const isChosen = ({ member_id }: Api["Member"]) => chosen.some((each) => each.member_id === member_id);
  const toggle = (student: Api["Member"]) =>
    setChosen(isChosen(student) ? chosen.filter((each) => each.member_id !== student.member_id) : [...chosen, student]);

  async function add() {
    if (!chosen.length) return settings.chooseFirst;
    await call("PATCH /api/classes/{class_id}", { class_id, joining_ids: chosen.map((each) => each.member_id) });
    setChosen([]);
    setSearch("");
    return onChange();
  }

  function form({ members, next_page_token }: Api["RosterPage"]) {
    const others = members
      .flatMap(({ member }) => member ?? [])
      .filter((student) => !isChosen(student) && !dancers.some(({ dancer_id }) => dancer_id === student.member_id));
    const shown = byName([...chosen, ...others.slice(0, STUDENTS_SHOWN)]);
    const hasMore = next_page_token || others.length > STUDENTS_SHOWN;
    return (
      <Form label={settings.addChosen(chosen.length)} action={add}>
        <Field
          label={settings.search}
          type="search"
          required={false}
          maxLength={80}
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
        <div class="classes-students">
          {shown.map((student) => (
            <Field
              key={student.member_id}
              type="checkbox"
              label={student.name}
              checked={isChosen(student)}
              onChange={() => toggle(student)}
            />
          ))}
        </div>
        {hasMore ? (
          <p class="quiet">{settings.more}</p>
        ) : (
          !shown.length && (
            <p class="quiet" role="status">
              {settings.noStudents} <a href="#/members">{settings.toMembers}</a>
            </p>
          )
        )}
      </Form>
    );
  }

  return (
    <Card title={settings.add}>
      <Loaded load={load}>{form}</Loaded>
    </Card>
  );
}
