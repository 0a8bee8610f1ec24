import { words as appWords } from "../../text/app";
import { moveWords } from "../../text/moves";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, type Entries, Field, Form, Loaded, Page } from "../ui";
import { Figures } from "./Figure";

const words = moveWords.move;

export function stepsOf({ take_id, lesson_id, counts }: Api["MoveExample"]): string {
  return take_id ? `#/moves/take/${take_id}` : `#/moves/lesson/${lesson_id}/${counts?.first_count ?? 0}`;
}

export function MovePage({ move_id }: { move_id: string }) {
  const load = useLoad(async () => {
    const [{ moves }, { examples }] = await Promise.all([
      call("GET /api/moves"),
      call("GET /api/moves/{move_id}/examples", { move_id }),
    ]);
    return { name: moves.find((move) => move.move_id === move_id)?.name ?? "", examples };
  });

  async function rename({ text }: Entries) {
    await call("PATCH /api/moves/{move_id}", { move_id, name: text("name") });
    load.again();
    return words.renamed;
  }

  async function remove(name: string) {
    if (!confirm(words.confirm(name))) return;
    await call("DELETE /api/moves/{move_id}", { move_id });
    moveOn("#/moves");
  }

  return (
    <Loaded load={load}>
      {({ name, examples }) => (
        <Page title={name} back={{ href: "#/moves", label: appWords.sections.moves }}>
          <div class="columns">
            <Card title={words.examples} hint={examples.length ? words.hint : words.none}>
              {examples.map((example) => (
                <Example key={example.example_id} example={example} onRemoved={load.again} />
              ))}
            </Card>
            <Card title={words.settings}>
              <Form label={words.rename} action={rename}>
                <Field label={words.name} name="name" maxLength={60} defaultValue={name} />
              </Form>
              <Form secondary label={words.delete} action={() => remove(name)} />
            </Card>
          </div>
        </Page>
      )}
    </Loaded>
  );
}

function Example({ example, onRemoved }: { example: Api["MoveExample"]; onRemoved: () => void }) {
  const { example_id, figures, source_name, counts, span } = example;
  const remove = () => call("DELETE /api/move-examples/{example_id}", { example_id }).then(onRemoved);
  return (
    <div>
      <Figures figures={figures} />
      <div class="row">
        <span class="what">
          <a href={stepsOf(example)}>{source_name}</a>
          <small>{moveWords.where({ counts, ...span })}</small>
        </span>
        <Form secondary label={words.remove} action={remove} />
      </div>
    </div>
  );
}
