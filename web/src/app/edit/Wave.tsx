import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { usePlayer } from "../../replay/player";
import { editWords as words } from "../../text/edit";
import type { Api } from "../api";
import { ofEight } from "../dance/counts";
import type { Draft } from "./changes";
import { type Deck, spanOf } from "./deck";

// Rows, in pixels from the top.
const [NUMBERS_Y, WAVE_Y, WAVE_HEIGHT, CUES_Y, HEIGHT] = [24, 44, 64, 112, 136];
const MIN_COUNT_PX = 17;
const LETTER_PX = 6.8;
const STEPS: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: 8, ArrowDown: -8 };

interface Props {
  draft: Draft;
  deck: Deck;
  waveform: Api["Waveform"];
}

export function Wave({ draft, deck, waveform }: Props) {
  const [box, playhead] = [useRef<HTMLDivElement>(null), useRef<SVGRectElement>(null)];
  const [room_px, setRoom] = useState(0);
  const { counts } = deck;
  const [{ start_s, end_s }, kept] = [spanOf(draft.recorded), spanOf(draft.kept)];
  const px_s = Math.max(room_px / (end_s - start_s), (MIN_COUNT_PX * draft.bpm) / 60);
  const x = (time_s: number) => (time_s - start_s) * px_s;
  const span = ({ first_count, last_count }: Api["CountRange"]) => ({
    x: x(counts.start_s(first_count)),
    width: (counts.start_s(last_count + 1) - counts.start_s(first_count)) * px_s,
  });
  const [first, last] = [counts.at(start_s), counts.at(end_s)];
  usePlayer(deck, () => JSON.stringify([deck.count, deck.selection]));

  useEffect(() => {
    const resizes = new ResizeObserver(() => setRoom(box.current?.clientWidth ?? 0));
    if (box.current) resizes.observe(box.current);
    return () => resizes.disconnect();
  }, []);
  useEffect(() => {
    let shown_px = Number.NaN;
    return deck.subscribe(() => {
      const at_px = x(deck.heard.music_s);
      if (at_px === shown_px || !box.current) return;
      shown_px = at_px;
      playhead.current?.setAttribute("x", `${at_px - 1}`);
      const { scrollLeft, clientWidth } = box.current;
      if (at_px < scrollLeft || at_px > scrollLeft + clientWidth - 12) box.current.scrollLeft = at_px - clientWidth / 5;
    });
  }, [deck, px_s]);

  const outline = useMemo(() => outlineOf(waveform), [waveform]);
  const ruler = useMemo(() => <Ruler {...{ deck, first, last, x }} />, [draft, px_s]);
  const countAt = ({ clientX, currentTarget }: MouseEvent) =>
    counts.at(start_s + (clientX - (currentTarget as Element).getBoundingClientRect().left) / px_s);

  function onKey(event: KeyboardEvent) {
    const step = STEPS[event.key];
    const to = step ? deck.count + step : { Home: first, End: last }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    if (event.shiftKey) deck.extend(to);
    else deck.select(to);
  }

  const { sections = [], cues = [], freestyle = [] } = draft.markings ?? {};
  const wave = { y: WAVE_Y, height: WAVE_HEIGHT };
  return (
    <div
      ref={box}
      class="edit-wave"
      role="slider"
      tabIndex={0}
      aria-label={words.wave}
      aria-valuemin={first}
      aria-valuemax={last}
      aria-valuenow={deck.count}
      aria-valuetext={deck.count < 1 ? words.position(deck.count) : words.counts(deck.selection)}
      onKeyDown={onKey}
    >
      <svg
        width={Math.floor(x(end_s))}
        height={HEIGHT}
        aria-hidden="true"
        onMouseDown={(event) => (event.shiftKey ? deck.extend(countAt(event)) : deck.select(countAt(event)))}
        onMouseMove={(event) => event.buttons === 1 && countAt(event) !== deck.count && deck.extend(countAt(event))}
      >
        <pattern id="edit-hatch" width="7" height="7" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
          <rect class="hatch" width="2" height="7" />
        </pattern>
        <rect class="selected" {...span(deck.selection)} y={NUMBERS_Y} height={CUES_Y - NUMBERS_Y} />
        <path class="peaks" d={outline} transform={`scale(${px_s / waveform.peaks_per_s} 1)`} />
        {ruler}
        {freestyle.map((range, index) => (
          <rect key={index} fill="url(#edit-hatch)" {...span(range)} {...wave} />
        ))}
        {draft.warnings.map(
          ({ counts: range }, index) =>
            range && <rect key={index} class="warned" {...span(range)} y={CUES_Y - 4} height={4} />,
        )}
        {sections.map(
          ({ name, counts: range }, index) =>
            range && <Flag key={index} kind="section" text={name} y={0} {...span(range)} />,
        )}
        {cues.map(({ count, text }, index) => {
          const room = span({ first_count: count, last_count: (cues[index + 1]?.count ?? last + 1) - 1 });
          const width = Math.min(room.width, 14 + LETTER_PX * text.length);
          return <Flag key={index} kind="cue" text={text} x={room.x} y={CUES_Y + 2} width={width} />;
        })}
        <rect class="cut" width={x(kept.start_s)} height={HEIGHT} />
        <rect class="cut" x={x(kept.end_s)} width={x(end_s) - x(kept.end_s)} height={HEIGHT} />
        <rect ref={playhead} class="playhead" y={NUMBERS_Y} width={2} height={CUES_Y - NUMBERS_Y} />
      </svg>
    </div>
  );
}

/** Each eight has the number of its first count. The other counts are numbered within it. */
function Ruler({ deck, first, last, x }: { deck: Deck; first: number; last: number; x: (time_s: number) => number }) {
  const counts = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  return (
    <g>
      {counts.map((count) => {
        const [left, isOne] = [x(deck.counts.start_s(count)), count > 0 && ofEight(count) === 1];
        const isCrowded = ofEight(count) === 2 && left - x(deck.counts.start_s(count - 1)) < 11 * `${count - 1}`.length;
        return (
          <g key={count} class={isOne ? "count one" : "count"}>
            <rect x={left} y={isOne ? NUMBERS_Y : WAVE_Y} width={1} height={CUES_Y - (isOne ? NUMBERS_Y : WAVE_Y)} />
            {count > 0 && !isCrowded && (
              <text x={left + 3} y={WAVE_Y - 6}>
                {isOne ? count : ofEight(count)}
              </text>
            )}
          </g>
        );
      })}
    </g>
  );
}

function Flag({ kind, text, x, y, width }: { kind: string; text: string; x: number; y: number; width: number }) {
  return (
    // An inner svg cuts its text off.
    <svg class={kind} x={x} y={y} width={Math.max(width - 2, 2)} height={21} aria-hidden="true">
      <rect width="100%" height="100%" rx={6} />
      <text x={6} y={15}>
        {text}
      </text>
    </svg>
  );
}

/** One unit across for each peak. */
function outlineOf({ peaks }: Api["Waveform"]): string {
  const halves = Array.from(atob(peaks), (byte) => 0.5 + (byte.charCodeAt(0) / 255) * (WAVE_HEIGHT / 2 - 3));
  const edge = (side: number) =>
    halves.map((half, index) => `${index + 0.5} ${(WAVE_Y + WAVE_HEIGHT / 2 + side * half).toFixed(1)}`);
  return `M${[...edge(-1), ...edge(1).reverse()].join("L")}Z`;
}
