import { usePlayer } from "../../replay/player";
import { words as common } from "../../text/app";
import { editWords } from "../../text/edit";
import type { Api } from "../api";
import { ofEight } from "../dance/counts";
import { Card, Field, Rows } from "../ui";
import type { Draft } from "./changes";
import type { ToolProps } from "./Editor";
import { focusWave } from "./keys";

const words = editWords.marks;

type Mark = Api["CountRange"] & { kind: keyof typeof words.kinds; text: string };

export function Marks({ deck, changes: { draft, change } }: ToolProps) {
  usePlayer(deck, () => JSON.stringify(deck.selection));
  const { first_count, last_count } = deck.selection;
  const rewrite = (how: (marks: Mark[]) => Mark[]) => change((now) => ({ markings: markingsOf(how(marksOf(now))) }));

  /** It takes the place of those of its kind on the same counts, which is also how one is reworded. */
  function add(kind: Mark["kind"], text = "") {
    const { first_count, last_count } = deck.selection;
    const endOfEight = Math.min(first_count + 8 - ofEight(first_count), draft.scored?.last_count ?? first_count);
    const last = {
      cue: first_count,
      section: last_count > first_count ? last_count : endOfEight,
      freestyle: last_count,
    };
    const mark = { kind, text, first_count, last_count: last[kind] };
    const isApart = (other: Mark) => other.last_count < first_count || other.first_count > mark.last_count;
    return rewrite((marks) => [...marks.filter((other) => other.kind !== kind || isApart(other)), mark]);
  }

  const line = (kind: "section" | "cue", label: string, action: string, key: string, maxLength: number) => (
    <form
      class="edit-line"
      onSubmit={async (event) => {
        event.preventDefault();
        const form = event.currentTarget;
        if (!(await add(kind, `${new FormData(form).get("text")}`))) return;
        form.reset();
        focusWave();
      }}
    >
      <Field label={label} name="text" maxLength={maxLength} pattern=".*\S.*" autocomplete="off" data-key={key} />
      <button type="submit" class="button">
        {action}
      </button>
    </form>
  );

  const count = (label: string, value: number, choose: (count: number) => void) => (
    <Field label={label} type="number" value={value} onChange={(it) => choose(Math.round(+it.currentTarget.value))} />
  );

  return (
    <Card title={words.title}>
      <div class="edit-range">
        {count(words.from, first_count, (from) => deck.select(Math.max(from, last_count), from))}
        {count(words.to, last_count, (to) => deck.select(to, Math.min(to, first_count)))}
      </div>
      {line("section", words.name, words.addSection, "n", 60)}
      {line("cue", words.cue, words.addCue, "c", 80)}
      <button type="button" class="button" data-key="f" onClick={() => add("freestyle")}>
        {words.markFreestyle}
      </button>
      <Rows empty={words.none}>
        {marksOf(draft).map((mark) => {
          const [same, name] = [JSON.stringify(mark), mark.text || words.freestyle];
          return (
            <li key={same} class="row">
              <button type="button" class="what" onClick={() => deck.select(mark.first_count, mark.last_count)}>
                {name}
                <small>{common.list(editWords.counts(mark), words.kinds[mark.kind])}</small>
              </button>
              <button
                type="button"
                class="link"
                aria-label={words.removeOne(name)}
                onClick={() => rewrite((marks) => marks.filter((other) => JSON.stringify(other) !== same))}
              >
                {words.remove}
              </button>
            </li>
          );
        })}
      </Rows>
    </Card>
  );
}

function marksOf({ markings }: Draft): Mark[] {
  const { sections = [], cues = [], freestyle = [] } = markings ?? {};
  const marks: Mark[] = [
    ...sections.flatMap(({ name, counts }) => (counts ? [{ kind: "section" as const, text: name, ...counts }] : [])),
    ...cues.map(({ count, text }) => ({ kind: "cue" as const, text, first_count: count, last_count: count })),
    ...freestyle.map((counts) => ({ kind: "freestyle" as const, text: "", ...counts })),
  ];
  return marks.sort((a, b) => a.first_count - b.first_count);
}

function markingsOf(marks: Mark[]) {
  const of = (kind: Mark["kind"]) => marks.filter((mark) => mark.kind === kind);
  const range = ({ first_count, last_count }: Mark) => ({ first_count, last_count });
  return {
    sections: of("section").map((mark) => ({ name: mark.text, counts: range(mark) })),
    cues: of("cue").map(({ first_count, text }) => ({ count: first_count, text })),
    freestyle: of("freestyle").map(range),
  };
}
