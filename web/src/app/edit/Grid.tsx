import { useRef, useState } from "preact/hooks";
import { editWords } from "../../text/edit";
import { Card, Field } from "../ui";
import type { Change } from "./changes";
import { spanOf } from "./deck";
import type { ToolProps } from "./Editor";

const TAPS = 8;
const FORGET_TAPS_AFTER_MS = 2000;
const NUDGE_S = 0.02;

export function Grid({ deck, changes: { draft, change } }: ToolProps) {
  const words = editWords.grid;
  const bpm = `${Math.round(10 * draft.bpm) / 10}`;
  const button = (label: string, wanted: Change, key?: string) => (
    <button type="button" class="button" data-key={key} onClick={() => change(wanted)}>
      {label}
    </button>
  );
  // While it plays, a press comes a little before or after the beat that is meant.
  const one_s = () => (deck.isPlaying ? deck.heard.music_s : deck.counts.start_s(deck.selection.first_count));
  return (
    <Card title={words.title} hint={words.hint}>
      <form
        class="edit-line"
        onSubmit={(event) => {
          event.preventDefault();
          change({ bpm: Number(new FormData(event.currentTarget).get("bpm")) });
        }}
      >
        <Field
          key={bpm}
          label={words.tempo}
          name="bpm"
          type="number"
          min={40}
          max={240}
          step="any"
          defaultValue={bpm}
        />
        <button type="submit" class="button">
          {words.set}
        </button>
      </form>
      <div class="buttons">
        <Tap onTempo={(tapped) => change({ bpm: Math.min(Math.max(tapped, 40), 240), tapped: true })} />
        {button(words.halve, { tempo_factor: 0.5 })}
        {button(words.double, { tempo_factor: 2 })}
        <button type="button" class="button" data-key="1" onClick={() => change({ one_s: one_s() })}>
          {words.one}
        </button>
      </div>
      <fieldset class="buttons">
        <legend class="quiet">{words.move}</legend>
        {button(words.shifts.early, { shift_s: -NUDGE_S }, ",")}
        {button(words.shifts.late, { shift_s: NUDGE_S }, ".")}
        {button(words.shifts.half, { shift_s: 30 / draft.bpm })}
      </fieldset>
    </Card>
  );
}

function Tap({ onTempo }: { onTempo: (bpm: number) => void }) {
  const [taps_ms, setTaps] = useState<number[]>([]);
  const forgetting = useRef(0);
  function tap() {
    const all_ms = [...taps_ms, performance.now()];
    clearTimeout(forgetting.current);
    forgetting.current = setTimeout(() => setTaps([]), FORGET_TAPS_AFTER_MS);
    setTaps(all_ms.length < TAPS ? all_ms : []);
    if (all_ms.length === TAPS) onTempo((60_000 * (TAPS - 1)) / (Math.max(...all_ms) - Math.min(...all_ms)));
  }
  return (
    <button type="button" class="button edit-tap" data-key="t" onClick={tap}>
      {taps_ms.length ? editWords.grid.tapping(TAPS - taps_ms.length) : editWords.grid.tap}
    </button>
  );
}

export function Trim({ deck, changes: { draft, change } }: ToolProps) {
  const words = editWords.trim;
  const [recorded, { start_s, end_s }] = [spanOf(draft.recorded), spanOf(draft.kept)];
  const keep = (edge: { start_s: number } | { end_s: number }) =>
    change(({ kept }) => ({ kept: { ...kept, ...edge } }));
  const from_s = recorded.start_s;
  return (
    <Card title={words.title} hint={words.kept(start_s - from_s, end_s - from_s, recorded.end_s - from_s)}>
      <div class="buttons">
        <button
          type="button"
          class="button"
          data-key="i"
          onClick={() => keep({ start_s: deck.counts.start_s(deck.selection.first_count) })}
        >
          {words.start}
        </button>
        <button
          type="button"
          class="button"
          data-key="o"
          onClick={() => keep({ end_s: deck.counts.start_s(deck.selection.last_count + 1) })}
        >
          {words.end}
        </button>
        <button type="button" class="button" onClick={() => change({ kept: recorded })}>
          {words.whole}
        </button>
      </div>
    </Card>
  );
}
