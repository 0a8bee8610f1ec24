/** What is under every stage: a line of words, the place in the dance, and the buttons. */

import "./replay.css";
import { Icon } from "../Icon";
import type { Counted, Span } from "../payload";
import { text } from "../text";
import { countAt } from "./counts";
import { type Playable, type Player, usePlayer } from "./player";

const SPEEDS = [0.25, 0.5, 0.75, 1];
const EIGHT = [1, 2, 3, 4, 5, 6, 7, 8];
const KEY_STEP_S: Partial<Record<string, number>> = { ArrowLeft: -0.1, ArrowRight: 0.1, PageDown: -2, PageUp: 2 };

interface Props {
  player: Player<Playable>;
  segments: Counted[];
}

/** The hint shows while there is nothing to say. */
export function Caption({ player, said, hint }: Pick<Props, "player"> & { said?: string; hint: string }) {
  const moment = usePlayer(player, () => player.moment);
  return (
    <div class={said ? "caption lit" : "caption"}>
      <p>{said || hint}</p>
      {moment && (
        <button type="button" class="stop-repeating" onClick={() => player.stopRepeating()}>
          {text.replay.stopRepeating}
        </button>
      )}
    </div>
  );
}

export function Scrubber({ player, segments, marked }: Props & { marked: Span[] }) {
  const time_s = usePlayer(player, () => player.time_s);
  const { start_s, end_s } = player.replay;
  const percent = (at_s: number) => (100 * (at_s - start_s)) / (end_s - start_s);
  const count = countAt(segments, time_s);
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
        <Marks marked={marked} percent={percent} />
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

function Marks({ marked, percent }: { marked: Span[]; percent: (at_s: number) => number }) {
  const marks = marked.map(({ start_s, end_s }) => `M${percent(start_s)} 0H${percent(end_s)}V1H${percent(start_s)}z`);
  return (
    <svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
      <path d={marks.join("")} />
    </svg>
  );
}

export function Controls({ player, segments }: Props) {
  const playing = usePlayer(player, () => player.playing);
  const speed = usePlayer(player, () => player.speed);
  const muted = usePlayer(player, () => player.muted);
  const count = usePlayer(player, () => countAt(segments, player.time_s));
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
