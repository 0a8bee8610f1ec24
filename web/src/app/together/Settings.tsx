import { togetherWords } from "../../text/together";
import { moveOn } from "../address";
import { call } from "../api";
import { Card, type Entries, Field, Form } from "../ui";
import { BACK, LeaderChoice, type RehearsalProps, TempoField, TitleField } from "./shared";

const words = togetherWords.settings;

export function Settings(props: RehearsalProps) {
  const { rehearsal_id, title, dancers, leader_id, source, lesson_id, bpm, one_s } = props.rehearsal;

  async function save({ text }: Entries) {
    // Sent only if changed, since either deletes the ratings.
    const changed = (name: string, was: number | null) =>
      text(name) === "" || Number(text(name)) === was ? undefined : Number(text(name));
    await call("PATCH /api/rehearsals/{rehearsal_id}", {
      rehearsal_id,
      title: text("title").trim(),
      leader_id: text("leader"),
      bpm: changed("bpm", bpm),
      one_s: changed("one", one_s),
    });
    props.onChange();
    return words.saved;
  }

  return (
    <div class="columns">
      <Card title={words.title}>
        <Form label={words.save} action={save}>
          <TitleField defaultValue={title} />
          <LeaderChoice
            dancers={dancers.map((each) => [each.dancer_id, each.name])}
            isApart={source === "takes"}
            leader_id={leader_id}
          />
          {!lesson_id && <TempoField defaultValue={bpm || undefined} />}
          {!lesson_id && (
            <Field
              label={words.one}
              hint={words.oneHint}
              name="one"
              type="number"
              min={0}
              max={3600}
              step="any"
              required={false}
              defaultValue={one_s ?? undefined}
            />
          )}
        </Form>
      </Card>
      <Card title={words.removing} hint={words.removeHint}>
        <Deleting {...props} />
      </Card>
    </div>
  );
}

export function Deleting({ rehearsal }: RehearsalProps) {
  const { rehearsal_id, source, state } = rehearsal;

  async function remove({ ticked }: Entries) {
    if (!confirm(words.confirm(togetherWords.titleOf(rehearsal)))) return;
    await call("DELETE /api/rehearsals/{rehearsal_id}", { rehearsal_id, with_takes: ticked("takes") });
    moveOn(BACK.href);
  }

  return (
    <Form secondary label={words.remove} action={remove}>
      {state === "ready" && source !== "takes" && <Field label={words.withTakes} name="takes" type="checkbox" />}
    </Form>
  );
}
