import { words } from "../../text/app";
import { rigWords } from "../../text/rigs";
import { type Api, call, pages } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { Card, Field, Form, Loaded, Page, Row, Rows } from "../ui";
import { pairing, RigPage, RigState } from "./Rig";

export async function loadRigs(): Promise<Api["Rig"][]> {
  return (await pages("GET /api/rigs")).flatMap((page) => page.rigs);
}

export default function Rigs({ path: [rig_id] }: AreaProps) {
  return rig_id ? <RigPage rig_id={rig_id} /> : <AllRigs />;
}

function AllRigs() {
  const load = useLoad(loadRigs, () => 3);

  async function add(name: string) {
    const code = await call("POST /api/rigs", { name });
    load.again();
    return pairing(code);
  }

  return (
    <Page title={words.sections.rigs} lead={words.rigs.lead}>
      <div class="columns">
        <Card title={words.rigs.all}>
          <Loaded load={load}>{(rigs) => <Rows empty={words.rigs.none}>{rigs.map(rigRow)}</Rows>}</Loaded>
        </Card>
        <Card title={words.rigs.add}>
          <Form clears label={words.rigs.action} action={({ text }) => add(text("name"))}>
            <Field label={words.name} hint={words.rigs.nameHint} name="name" autocomplete="off" />
          </Form>
        </Card>
      </div>
    </Page>
  );
}

function rigRow(rig: Api["Rig"]) {
  const { rig_id, name, paired, online, health } = rig;
  const detail = online && health ? rigWords.summary(health) : paired ? words.rigs.offlineHint : "";
  return (
    <Row key={rig_id} href={`#/rigs/${rig_id}`} name={name} detail={detail}>
      <RigState {...rig} />
    </Row>
  );
}
