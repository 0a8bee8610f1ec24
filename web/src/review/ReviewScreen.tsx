import "./review.css";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Finding, PastTake, Payload, Segment } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import { countAt, timeOf } from "../replay/counts";
import { Player, usePlayer } from "../replay/player";
import { ReplayPanel } from "../replay/ReplayPanel";
import { Details } from "./Details";
import { Findings } from "./Findings";
import { Opening } from "./Opening";
import { ScoreCard } from "./ScoreCard";
import { Timeline } from "./Timeline";
import { Unscored } from "./Unscored";

type Notes = (count: number | null, onShowCount: (count: number) => void) => ComponentChildren;

/** All but the payload are the app's: the HTML report has none of them. */
interface Props {
  payload: Payload;
  /** In place of the review's, where a teacher has given their own. */
  teacherScores?: PastTake;
  practise?: ComponentChildren;
  /** Shown under the replay, and told the count at which that stands. */
  notes?: Notes;
  dancerName?: string;
}

export function ReviewScreen({ payload, teacherScores, practise, notes, dancerName }: Props) {
  const { review, replay } = payload;
  const [numbers] = usePreference(showsNumbers);
  const player = useMemo(() => replay && new Player(replay), [replay]);
  useEffect(() => () => player?.dispose(), [player]);
  const replayRow = useRef<HTMLDivElement>(null);
  const showReplay = () => replayRow.current?.firstElementChild?.scrollIntoView({ block: "nearest" });

  function watch(finding: Finding) {
    player?.repeat(finding);
    showReplay();
  }

  function showCount(count: number) {
    player?.seek(timeOf(review.segments, count));
    showReplay();
  }

  return (
    <div class="review">
      {review.outcome === "scored" ? (
        <div class="summary-row">
          <Opening payload={payload} onWatch={watch}>
            {practise}
          </Opening>
          <ScoreCard payload={payload} teacherScores={teacherScores} />
        </div>
      ) : (
        <Unscored review={review} outcome={review.outcome} />
      )}
      {player && (
        <div class="replay-row" ref={replayRow}>
          <ReplayPanel player={player} review={review} dancerName={dancerName} />
          {review.findings.length > 0 && <Findings player={player} findings={review.findings} onWatch={watch} />}
        </div>
      )}
      {notes && player ? (
        <AtCount player={player} segments={review.segments} draw={(count) => notes(count, showCount)} />
      ) : (
        notes?.(null, showCount)
      )}
      {player && review.outcome === "scored" && <Timeline player={player} review={review} onWatch={watch} />}
      {review.outcome === "scored" && <Details review={review} showsNumbers={numbers} />}
    </div>
  );
}

/** So that only this part is drawn again on each count. */
function AtCount(props: { player: Player; segments: Segment[]; draw: (count: number | null) => ComponentChildren }) {
  const count = usePlayer(props.player, () => countAt(props.segments, props.player.time_s));
  return <>{props.draw(count !== null && count >= 1 ? count : null)}</>;
}
