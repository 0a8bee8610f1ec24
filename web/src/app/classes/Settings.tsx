import { useState } from "preact/hooks";
import { classWords } from "../../text/classes";
import { moveOn } from "../address";
import { type Api, call, explain, pages } from "../api";
import { useLoad } from "../load";
import { Card, Choice, type Entries, Field, Form, Loaded, Page, Row, Rows, Warning } from "../ui";
import { byName, type ClassProps } from "./ClassPage";
import { LEVELS } from "./pieces";

const { settings, list } = classWords;
const STUDENTS_SHOWN = 12;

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
            <Rows empty={settings.nobody}>{byName(overview.dancers).map(row)}</Rows>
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

const plain = (name: string) => name.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

function AddDancers({ overview: { class_id, dancers }, onChange }: ClassProps) {
  const load = useLoad(async () =>
    byName((await pages("GET /api/members", { role: "student" })).flatMap((page) => page.members)),
  );
  const [search, setSearch] = useState("");
  const [chosen, setChosen] = useState<string[]>([]);
  const toggle = (id: string) =>
    setChosen(chosen.includes(id) ? chosen.filter((each) => each !== id) : [...chosen, id]);

  async function add() {
    if (!chosen.length) return settings.chooseFirst;
    await call("PATCH /api/classes/{class_id}", { class_id, joining_ids: chosen });
    setChosen([]);
    setSearch("");
    return onChange();
  }

  function form(students: Api["Member"][]) {
    const others = students.filter(({ member_id }) => !dancers.some(({ dancer_id }) => dancer_id === member_id));
    const found = others.filter(({ name }) => plain(name).includes(plain(search)));
    const first = found.slice(0, STUDENTS_SHOWN);
    if (!others.length) {
      return (
        <p class="quiet">
          {settings.noStudents} <a href="#/members">{settings.toMembers}</a>
        </p>
      );
    }
    return (
      <Form label={settings.addChosen(chosen.length)} action={add}>
        {others.length > STUDENTS_SHOWN && (
          <Field
            label={settings.search}
            type="search"
            required={false}
            value={search}
            onInput={(event) => setSearch(event.currentTarget.value)}
          />
        )}
        <div class="classes-students">
          {others
            .filter((student) => first.includes(student) || chosen.includes(student.member_id))
            .map(({ member_id, name }) => (
              <Field
                key={member_id}
                type="checkbox"
                label={name}
                checked={chosen.includes(member_id)}
                onChange={() => toggle(member_id)}
              />
            ))}
        </div>
        <p class="quiet" role="status">
          {found.length
            ? found.length > first.length && settings.more(found.length - first.length)
            : settings.noStudents}
        </p>
      </Form>
    );
  }

  return (
    <Card title={settings.add}>
      <Loaded load={load}>{form}</Loaded>
    </Card>
  );
}
