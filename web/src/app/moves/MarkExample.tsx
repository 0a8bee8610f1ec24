import { useId, useState } from "preact/hooks";
import { moveWords } from "../../text/moves";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, type Entries, Field, Form } from "../ui";

const words = moveWords.mark;

export interface Marking {
  /** From and to are counts, or else seconds. */
  mark: (name: string, from: number, to: number) => Promise<unknown>;
  byCounts: boolean;
  hint: string;
}

export function MarkExample(props: Marking & { pose?: Api["KeyPose"]; onMarked: () => void }) {
  const { mark, byCounts, hint, pose, onMarked } = props;
  const moves = useLoad(() => call("GET /api/moves"));
  const [ends, setEnds] = useState(["", ""]);
  const names = useId();
  const here = pose && (byCounts ? `${Math.floor(pose.count ?? 1)}` : pose.time_s.toFixed(2));

  async function save({ text }: Entries) {
    await mark(text("name"), Number(ends[0]), Number(ends[1]));
    setEnds(["", ""]);
    moves.again();
    onMarked();
    return words.saved(text("name").trim());
  }

  return (
    <Card title={words.title} hint={hint}>
      <Form label={words.save} action={save}>
        <Field label={words.name} name="name" maxLength={60} list={names} autocomplete="off" />
        <datalist id={names}>
          {moves.value?.moves.map(({ move_id, name }) => (
            <option key={move_id} value={name} />
          ))}
        </datalist>
        <div class="moves-ends">
          {(byCounts ? words.counts : words.seconds).map((label, end) => (
            <div key={label}>
              <Field
                label={label}
                type="number"
                min={byCounts ? 1 : undefined}
                step={byCounts ? 1 : "any"}
                value={ends[end]}
                onInput={(event) => setEnds(ends.with(end, event.currentTarget.value))}
              />
              {here && (
                <button type="button" class="link" onClick={() => setEnds(ends.with(end, here))}>
                  {words.here[end]}
                </button>
              )}
            </div>
          ))}
        </div>
      </Form>
    </Card>
  );
}
