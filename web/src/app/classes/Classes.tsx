import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call, pages } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Choice, type Entries, Field, Form, Loaded, Page, Row, Rows } from "../ui";
import { byName, ClassPage } from "./ClassPage";
import { LEVELS, SheetButton } from "./pieces";
import { Settings } from "./Settings";

const { list } = classWords;

export default function Classes({ path: [class_id, part] }: AreaProps) {
  return class_id ? <OneClass class_id={class_id} Shown={part ? Settings : ClassPage} /> : <AllClasses />;
}

function OneClass({ class_id, Shown }: { class_id: string; Shown: typeof ClassPage }) {
  const load = useLoad(() => call("GET /api/classes/{class_id}", { class_id }));
  return <Loaded load={load}>{(overview) => <Shown overview={overview} onChange={load.again} />}</Loaded>;
}

function AllClasses() {
  const me = useMe();
  const load = useLoad(async () => byName((await pages("GET /api/classes")).flatMap((page) => page.classes)));
  async function create({ text }: Entries) {
    const made = await call("POST /api/classes", { name: text("name"), level: text("level") as Api["Level"] });
    location.hash = `#/classes/${made.class_id}/dancers`;
  }
  return (
    <Page title={words.sections.classes} lead={list.lead}>
      <div class="columns">
        <Card title={list.all}>
          <Loaded load={load}>
            {(classes) => (
              <Rows empty={list.none}>
                {classes.map(({ class_id, name, level, dancer_ids }) => (
                  <Row
                    key={class_id}
                    href={`#/classes/${class_id}`}
                    name={name}
                    detail={list.describe(level, dancer_ids.length)}
                  />
                ))}
              </Rows>
            )}
          </Loaded>
          <SheetButton label={list.sheet} name={me.studio_name} />
        </Card>
        <Card title={list.add} hint={list.levelHint}>
          <Form label={list.create} action={create}>
            <Field label={list.name} name="name" maxLength={80} autoComplete="off" />
            <Choice label={list.level} name="level" options={LEVELS} />
          </Form>
        </Card>
      </div>
    </Page>
  );
}
