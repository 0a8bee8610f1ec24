import { useEffect, useRef, useState } from "preact/hooks";
import { usePlayer } from "../../replay/player";
import { danceWords as words } from "../../text/dance";
import { covers, ofEight, type Range } from "./counts";
import type { LessonPlayer } from "./player";

const columns = ({ first_count, last_count }: Range) => ({ gridColumn: `${first_count} / ${last_count + 1}` });
const CUE_COLUMNS = 8;

/** Every count, with the teacher's markings. A press goes to a count, and two presses or a drag choose a loop. */
export function Strip({ player }: { player: LessonPlayer }) {
  const { counts, lesson } = player;
  const now = usePlayer(player, () => counts.within(player.count));
  const loop = usePlayer(player, () => player.loop);
  /** Null while the loop's first count is awaited. */
  const [picked, pick] = useState<number | null>();
  const dragged = useRef<number>(undefined);
  const scroller = useRef<HTMLDivElement>(null);
  const isPicking = picked !== undefined;
  const { sections = [], cues = [], freestyle = [] } = lesson.markings ?? {};
  const cueCounts = cues.map((cue) => cue.count).sort((a, b) => a - b);

  useEffect(() => {
    const [box, cell] = [scroller.current, scroller.current?.querySelector<HTMLElement>("[aria-current]")];
    if (!box || !cell || isPicking || box.matches(":active")) return;
    const left = cell.offsetLeft - box.scrollLeft;
    if (left < 0 || left > box.clientWidth - 2 * cell.offsetWidth) box.scrollLeft = cell.offsetLeft - cell.offsetWidth;
  }, [now]);

  function loopOver(range: Range | null) {
    pick(undefined);
    player.setLoop(range);
  }

  function press(count: number, extending: boolean) {
    if (picked === null) pick(count);
    else if (picked || extending) loopOver({ first_count: picked ?? loop?.first_count ?? now, last_count: count });
    else player.seekCount(count);
  }

  function dragOver(count: number, { buttons, pointerType }: PointerEvent) {
    // A finger scrolls the strip.
    if (!buttons || pointerType === "touch") dragged.current = undefined;
    else if (dragged.current) loopOver({ first_count: dragged.current, last_count: count });
  }

  return (
    <div class="dance-strip">
      <div class="dance-counts" ref={scroller}>
        {sections.map(({ name, counts: range }) => (
          <button
            key={range?.first_count}
            type="button"
            class="section"
            style={columns(range as Range)}
            aria-label={words.loopSection(name)}
            onClick={() => loopOver(range)}
          >
            <span>{name}</span>
          </button>
        ))}
        {Array.from({ length: counts.last }, (_, index) => index + 1).map((count) => {
          const isFree = freestyle.some((range) => covers(range, count));
          const isLooped = isPicking ? count === picked : covers(loop, count);
          return (
            <button
              key={count}
              type="button"
              class={["count", ofEight(count) === 1 && "one", isFree && "free", isLooped && "looped"]
                .filter(Boolean)
                .join(" ")}
              style={{ gridColumn: count }}
              tabIndex={count === now ? 0 : -1}
              aria-current={count === now || undefined}
              aria-label={words.countButton(count, isLooped, isFree, cues.find((cue) => cue.count === count)?.text)}
              onClick={(event) => press(count, event.shiftKey)}
              onPointerDown={() => {
                dragged.current = count;
              }}
              onPointerEnter={(event) => dragOver(count, event)}
            >
              {count}
            </button>
          );
        })}
        {cues.map(({ count, text }) => {
          const next = cueCounts.find((each) => each > count) ?? counts.last + 1;
          const range = { first_count: count, last_count: Math.min(next, count + CUE_COLUMNS) - 1 };
          return (
            <span key={count} class="cue" style={columns(range)} title={text} aria-hidden="true">
              {text}
            </span>
          );
        })}
      </div>
      <div class="dance-looping">
        <button type="button" onClick={() => (loop || isPicking ? loopOver(null) : pick(null))}>
          {isPicking ? words.cancelLoop : loop ? words.endLoop : words.chooseLoop}
        </button>
        <p role="status">
          {isPicking ? words.pick(picked) : loop ? words.looping(loop.first_count, loop.last_count) : words.stripHint}
        </p>
      </div>
    </div>
  );
}
