import "../review/review.css";
import "./group.css";
import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Span } from "../payload";
import { contains } from "../replay/player";
import { Moments } from "../review/Moments";
import { text } from "../text";
import { groupWords as words } from "../text/group";
import { Formation, Limbs } from "./CloseUp";
import { Eights, Stacked } from "./Eights";
import type { Video } from "./Footage";
import { GroupReplay, useGroupPlayer } from "./GroupReplay";
import type { Eight, GroupFinding, GroupPayload, GroupReplay as Replay } from "./payload";
import { Dancers, Opening, Spotlights } from "./Summary";

// λ runs from a third to three, in this many steps each side of 1.
const STEPS = 9;
const MOST_SENSITIVITY = 3;

/** All but the payload and the video are the app's: the HTML report has none of them. */
interface Props {
  payload: GroupPayload;
  video?: Video;
  /** To score again with this λ. Without it, only the heat map changes. */
  onSensitivity?: (sensitivity: number) => void;
  clip?: (eight: Eight) => ComponentChildren;
  /** Below the timeline. */
  marking?: ComponentChildren;
  /** Further cards. */
  more?: ComponentChildren;
}

export function GroupReview(props: Props) {
  const { synchrony, replay, timelines } = props.payload;
  return (
    <div class="review">
      {synchrony.similarity === null && (
        <section class="card fix">
          <h2 class="eyebrow">{words.opening.unscored}</h2>
          <p class="headline">{synchrony.not_scored}</p>
        </section>
      )}
      {replay && <Played {...props} replay={replay} />}
      {timelines.rows.length > 1 && <Stacked timelines={timelines} />}
      {props.more}
      <section class="card">
        <h2>{text.details.notes}</h2>
        <ul class="notes">
          {[...synchrony.notes, words.meaning].map((note) => (
            <li key={note}>{note}</li>
          ))}
        </ul>
      </section>
    </div>
  );
}

function Played({ payload: { synchrony }, replay, video, onSensitivity, clip, marking }: Props & { replay: Replay }) {
  const { dancers, segments, findings, leader } = synchrony;
  const player = useGroupPlayer(replay);
  const [sensitivity, setSensitivity] = useState(synchrony.sensitivity);
  useEffect(() => setSensitivity(synchrony.sensitivity), [synchrony]);
  const replayRow = useRef<HTMLDivElement>(null);
  const isScored = synchrony.similarity !== null;

  function watch(span: Span) {
    player.repeat(span);
    replayRow.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  // The briefest comes first, since one that lasts the whole dance would hide it.
  const byLength = findings.toSorted((a, b) => a.end_s - a.start_s - (b.end_s - b.start_s));
  const caption = (time_s: number) =>
    (findings.find((each) => each === player.moment) ?? byLength.find((each) => contains(each, time_s)))?.text;
  const labelOf = ({ kind, dancers: who }: GroupFinding) =>
    [words.kinds[kind], ...who.map((index) => dancers[index]?.name)].join(" · ");

  return (
    <>
      {isScored && (
        <div class="summary-row">
          <Opening synchrony={synchrony} onWatch={watch} />
          <Dancers synchrony={synchrony} />
        </div>
      )}
      <div class="replay-row" ref={replayRow}>
        <GroupReplay
          {...{ player, segments, video, leader, caption }}
          names={dancers.map((each) => each.name)}
          marked={findings}
          sensitivity={isScored ? sensitivity : undefined}
        >
          {isScored && <Sensitivity value={sensitivity} onInput={setSensitivity} onChange={onSensitivity} />}
        </GroupReplay>
        {findings.length > 0 && (
          <Moments player={player} findings={findings} onWatch={watch} labelOf={labelOf} textOf={(each) => each.text} />
        )}
      </div>
      {segments.length > 0 && (
        <Eights player={player} synchrony={synchrony}>
          {marking}
        </Eights>
      )}
      <div class="group-cards">
        {isScored && <Limbs player={player} synchrony={synchrony} />}
        {segments.some((each) => each.formation) && <Formation player={player} synchrony={synchrony} />}
        <Spotlights synchrony={synchrony} onWatch={watch} clip={clip} />
      </div>
    </>
  );
}

type SensitivityProps = { value: number; onInput: (value: number) => void; onChange?: (value: number) => void };

function Sensitivity({ value, onInput, onChange }: SensitivityProps) {
  const id = useId();
  const read = (input: HTMLInputElement) => MOST_SENSITIVITY ** (input.valueAsNumber / STEPS);
  return (
    <div class="group-sensitivity">
      <label for={id}>
        {words.replay.sensitivity} <strong>{value.toFixed(2)}</strong>
      </label>
      <span>{words.replay.strict}</span>
      <input
        id={id}
        type="range"
        min={-STEPS}
        max={STEPS}
        value={Math.round((STEPS * Math.log(value)) / Math.log(MOST_SENSITIVITY))}
        aria-valuetext={value.toFixed(2)}
        onInput={(event) => onInput(read(event.currentTarget))}
        onChange={(event) => onChange?.(read(event.currentTarget))}
      />
      <span>{words.replay.lenient}</span>
    </div>
  );
}
