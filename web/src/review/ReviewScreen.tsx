import "./review.css";
import { useEffect, useMemo, useRef } from "preact/hooks";
import type { Finding, Payload } from "../payload";
import { Player } from "../replay/player";
import { ReplayPanel } from "../replay/ReplayPanel";
import { Details } from "./Details";
import { Findings } from "./Findings";
import { Opening } from "./Opening";
import { ScoreCard } from "./ScoreCard";
import { Timeline } from "./Timeline";
import { Unscored } from "./Unscored";

export function ReviewScreen({ payload }: { payload: Payload }) {
  const { review, replay } = payload;
  const player = useMemo(() => replay && new Player(replay), [replay]);
  useEffect(() => () => player?.dispose(), [player]);
  const replayRow = useRef<HTMLDivElement>(null);

  function watch(finding: Finding) {
    player?.repeat(finding);
    replayRow.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  return (
    <div class="review">
      {review.outcome === "scored" ? (
        <div class="summary-row">
          <Opening review={review} onWatch={watch} />
          <ScoreCard review={review} />
        </div>
      ) : (
        <Unscored review={review} outcome={review.outcome} />
      )}
      {player && (
        <div class="replay-row" ref={replayRow}>
          <ReplayPanel player={player} review={review} />
          {review.findings.length > 0 && <Findings player={player} findings={review.findings} onWatch={watch} />}
        </div>
      )}
      {player && review.outcome === "scored" && <Timeline player={player} review={review} onWatch={watch} />}
      {review.outcome === "scored" && <Details review={review} />}
    </div>
  );
}
