import "./timeline.css";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { band, type Counted, CRITERIA, type Finding, type Review, type Segment } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import { segmentAt } from "../replay/counts";
import { type Playable, type Player, usePlayer } from "../replay/player";
import { text } from "../text";
import { wordsOf } from "./logic";

const ARROW_STEP: Partial<Record<string, number>> = { ArrowLeft: -1, ArrowRight: 1 };

interface Props {
  player: Player;
  review: Review;
  onWatch: (finding: Finding) => void;
}

export function Timeline({ player, review, onWatch }: Props) {
  const [numbers] = usePreference(showsNumbers);
  // A long take has thousands of cells, which need not be drawn again as it plays.
  const rows = useMemo(() => <ScoreRows segments={review.segments} numbers={numbers} />, [review, numbers]);
  return (
    <section class="card timeline">
      <div class="heading">
        <h2>{text.timeline.heading}</h2>
        <ul class="legend">
          {Object.entries({ ...text.timeline.bands, ...(numbers ? {} : text.grades) }).map(([band, label]) => (
            <li key={band}>
              <span class={band} />
              {label}
            </li>
          ))}
        </ul>
      </div>
      <div class="scroller">
        <table>
          <thead>
            <CountRow player={player} segments={review.segments} />
            {review.findings.length > 0 && <MomentRows player={player} review={review} onWatch={onWatch} />}
          </thead>
          {rows}
        </table>
      </div>
      <Gaps segments={review.segments} />
    </section>
  );
}

/** One tab stop; the arrow keys move along it. */
export function CountRow({ player, segments }: { player: Player<Playable>; segments: Counted[] }) {
  const current = usePlayer(player, () => segmentAt(segments, player.time_s) ?? segments[0]);
  const button = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    const scroller = current && button.current?.closest(".scroller");
    if (!scroller || !button.current) return;
    if (button.current.closest("tr")?.contains(document.activeElement)) button.current.focus({ preventScroll: true });
    // Not scrollIntoView, which would pull the page away from the replay.
    const [cell, frame] = [button.current.getBoundingClientRect(), scroller.getBoundingClientRect()];
    const labelsEnd = scroller.querySelector("th")?.getBoundingClientRect().right ?? frame.left;
    if (cell.left < labelsEnd || cell.right > frame.right) scroller.scrollBy({ left: cell.left - labelsEnd - 4 });
  }, [current]);

  function step(event: KeyboardEvent, index: number) {
    const by = ARROW_STEP[event.key];
    const next = by && segments[index + by];
    if (!next) return;
    event.preventDefault();
    player.seek(next.start_s);
  }

  return (
    <tr class="count-row">
      <th scope="row">{text.timeline.counts}</th>
      {segments.map((segment, index) => (
        <th key={segment.start_s} scope="col">
          <button
            type="button"
            ref={segment === current ? button : undefined}
            tabIndex={segment === current ? 0 : -1}
            aria-current={segment === current}
            aria-label={text.counts(segment.counts)}
            onClick={() => player.seek(segment.start_s)}
            onKeyDown={(event) => step(event, index)}
          >
            {text.countRange(segment.counts)}
          </button>
        </th>
      ))}
    </tr>
  );
}

interface Bar {
  finding: Finding;
  rank: number;
  first: number;
  last: number;
}

/** Each finding as a bar over its segments, in the first lane where it fits. */
function lanes({ findings, segments }: Review): Bar[][] {
  const lanes: Bar[][] = [];
  findings.forEach((finding, index) => {
    const overlaps = ({ counts }: Segment) => counts[0] <= finding.counts[1] && finding.counts[0] <= counts[1];
    const bar = {
      finding,
      rank: index + 1,
      first: segments.findIndex(overlaps),
      last: segments.findLastIndex(overlaps),
    };
    if (bar.first < 0) return;
    const lane = lanes.find((bars) => bars.every(({ first, last }) => last < bar.first || bar.last < first));
    if (lane) lane.push(bar);
    else lanes.push([bar]);
  });
  return lanes.map((bars) => bars.toSorted((a, b) => a.first - b.first));
}

function MomentRows({ player, review, onWatch }: Props) {
  const moment = usePlayer(player, () => player.moment);
  const [numbers] = usePreference(showsNumbers);
  return lanes(review).map((bars, lane, all) => (
    <tr key={lane} class="moment-row">
      {lane === 0 && (
        <th scope="row" rowSpan={all.length}>
          {text.timeline.moments}
        </th>
      )}
      {bars.flatMap(({ finding, rank, first, last }, index) => {
        const gap = first - (bars[index - 1]?.last ?? -1) - 1;
        return [
          gap > 0 && <td key={-rank} colSpan={gap} />,
          <td key={rank} colSpan={last - first + 1}>
            <button
              type="button"
              title={wordsOf(finding, numbers)}
              aria-label={text.findings.label(rank, wordsOf(finding, numbers))}
              aria-current={finding === moment}
              onClick={() => onWatch(finding)}
            >
              {rank}
            </button>
          </td>,
        ];
      })}
    </tr>
  ));
}

function ScoreRows({ segments, numbers }: { segments: Segment[]; numbers: boolean }) {
  const lateness = numbers ? text.timeline.signed : text.timeline.lateOrEarly;
  return (
    <tbody>
      {CRITERIA.map((criterion) => (
        <tr key={criterion}>
          <th scope="row">
            {text.criteria[criterion].name}
            <small>{text.criteria[criterion].meaning}</small>
          </th>
          {segments.map(({ start_s, scores: { [criterion]: score }, not_scored }) =>
            score === null ? (
              <td key={start_s} class="none" title={not_scored ?? undefined} aria-label={text.score(null)} />
            ) : (
              <td key={start_s} class={band(score)}>
                {text.grade(score, numbers)}
              </td>
            ),
          )}
        </tr>
      ))}
      <tr class="lateness-row">
        <th scope="row">{numbers ? text.timeline.lateness : text.timeline.beat}</th>
        {segments.map(({ start_s, lateness_ms }) => (
          <td key={start_s}>{lateness_ms !== null && lateness(lateness_ms)}</td>
        ))}
      </tr>
    </tbody>
  );
}

/** Why segments have no scores, each reason once, with neighbouring counts run together. */
export function Gaps({ segments }: { segments: Pick<Segment, "counts" | "not_scored">[] }) {
  const byReason = new Map<string, [number, number][]>();
  for (const { counts, not_scored } of segments) {
    if (not_scored === null) continue;
    const ranges = byReason.get(not_scored) ?? [];
    const last = ranges.at(-1);
    if (last?.[1] === counts[0] - 1) last[1] = counts[1];
    else ranges.push([...counts]);
    byReason.set(not_scored, ranges);
  }
  return [...byReason].map(([reason, ranges]) => (
    <p key={reason} class="gap quiet">
      <strong>{text.timeline.gaps(ranges)}</strong> {reason}
    </p>
  ));
}
