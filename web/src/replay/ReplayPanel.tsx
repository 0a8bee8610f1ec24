import "./replay.css";
import { Icon } from "../Icon";
import { showsNumbers, usePreference } from "../preferences";
import { wordsOf } from "../review/logic";
import { text } from "../text";
import { countAt } from "./counts";
import { usePlayer } from "./player";
import { type ReplayProps, StageView, shownFinding } from "./StageView";

const SPEEDS = [0.25, 0.5, 0.75, 1];
const EIGHT = [1, 2, 3, 4, 5, 6, 7, 8];
const KEY_STEP_S: Partial<Record<string, number>> = { ArrowLeft: -0.1, ArrowRight: 0.1, PageDown: -2, PageUp: 2 };

export function ReplayPanel(props: ReplayProps) {
  return (
    <section class="replay" aria-label={text.replay.heading}>
      <StageView {...props} />
      <Caption {...props} />
      <Scrubber {...props} />
      <Controls {...props} />
    </section>
  );
}

function Caption({ player, review }: ReplayProps) {
  const finding = usePlayer(player, () => shownFinding(player, review.findings));
  const [numbers] = usePreference(showsNumbers);
  const moment = usePlayer(player, () => player.moment);
  return (
    <div class={finding ? "caption lit" : "caption"}>
      <p>{finding ? wordsOf(finding, numbers) : text.replay.hint}</p>
      {moment && (
        <button type="button" class="stop-repeating" onClick={() => player.stopRepeating()}>
          {text.replay.stopRepeating}
        </button>
      )}
    </div>
  );
}

function Scrubber({ player, review }: ReplayProps) {
  const time_s = usePlayer(player, () => player.time_s);
  const { start_s, end_s } = player.replay;
  const percent = (at_s: number) => (100 * (at_s - start_s)) / (end_s - start_s);
  const count = countAt(review.segments, time_s);
  const clock = text.replay.clock(Math.max(time_s, 0));

  function step(event: KeyboardEvent) {
    const step_s = KEY_STEP_S[event.key];
    if (!step_s) return;
    event.preventDefault();
    player.seek(time_s + step_s);
  }

  return (
    <div class="scrubber">
      <span>{clock}</span>
      <div class="rail">
        <FindingMarks review={review} percent={percent} />
        <input
          type="range"
          min={start_s}
          max={end_s}
          step="any"
          value={time_s}
          aria-label={text.replay.position}
          aria-valuetext={count === null ? clock : text.replay.count(count)}
          onInput={(event) => player.seek(event.currentTarget.valueAsNumber)}
          onKeyDown={step}
        />
      </div>
      <span>{text.replay.clock(end_s)}</span>
    </div>
  );
}

function FindingMarks({ review, percent }: { review: ReplayProps["review"]; percent: (at_s: number) => number }) {
  const marks = review.findings.map(
    ({ start_s, end_s }) => `M${percent(start_s)} 0H${percent(end_s)}V1H${percent(start_s)}z`,
  );
  return (
    <svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
      <path d={marks.join("")} />
    </svg>
  );
}

function Controls({ player, review }: ReplayProps) {
  const playing = usePlayer(player, () => player.playing);
  const speed = usePlayer(player, () => player.speed);
  const muted = usePlayer(player, () => player.muted);
  const count = usePlayer(player, () => countAt(review.segments, player.time_s));
  return (
    <div class="controls">
      <button
        type="button"
        class="play"
        aria-label={playing ? text.replay.pause : text.replay.play}
        onClick={() => (playing ? player.pause() : player.play())}
      >
        <Icon name={playing ? "pause" : "play"} />
      </button>
      <div class="counter">{count !== null && <Counter count={count} />}</div>
      <fieldset aria-label={text.replay.speed}>
        {SPEEDS.map((option) => (
          <button key={option} type="button" aria-pressed={option === speed} onClick={() => player.setSpeed(option)}>
            {text.replay.times(option)}
          </button>
        ))}
      </fieldset>
      {player.replay.music && (
        <button
          type="button"
          aria-label={text.replay.music}
          aria-pressed={!muted}
          onClick={() => player.setMuted(!muted)}
        >
          <Icon name={muted ? "muted" : "sound"} />
        </button>
      )}
    </div>
  );
}

function Counter({ count }: { count: number }) {
  return (
    <>
      <strong>{text.replay.count(count)}</strong>
      <span class="eight" aria-hidden="true">
        {EIGHT.map((beat) => (
          <span key={beat} class={(count - beat) % 8 === 0 ? "now" : undefined}>
            {beat}
          </span>
        ))}
      </span>
    </>
  );
}
