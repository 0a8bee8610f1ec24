/** A take beside its teacher, with the music. Its video, where that is kept, stands in the figure's place. */

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { BlindPayload, Replay } from "../../payload";
import { Player } from "../../replay/player";
import { ReplayPanel } from "../../replay/ReplayPanel";
import { rateWords } from "../../text/rate";
import type { Api } from "../api";
import { Card } from "../ui";
import { type Part, playsAtOnce } from "./Desk";
import { useKeys } from "./keys";

const said = rateWords.takes;
const MAX_DRIFT_S = 0.04;
// Beyond this the video seeks. Within it, it runs a little fast or slow, which shows no jump.
const SEEK_BEYOND_S = 0.3;

interface Props {
  take: Api["QueuedTake"];
  payload: BlindPayload;
  part?: Part;
}

export function Watching(props: Props) {
  const { replay } = props.payload;
  return replay ? <Playing {...props} replay={replay} /> : <Card>{said.noReplay}</Card>;
}

function Playing({ take, payload, part, replay }: Props & { replay: Replay }) {
  const player = useMemo(() => new Player(replay), [replay]);
  const review = useMemo(() => ({ ...payload, findings: [] }), [payload]);
  const [shown, show] = useState<"video" | "figure" | "unplayable">(take.video_marks.length ? "video" : "figure");
  useEffect(() => () => player.dispose(), [player]);
  useEffect(() => {
    if (part) player.repeat(part);
    else player.stopRepeating();
    if (playsAtOnce()) player.play();
    else player.pause();
  }, [player, part?.start]);
  useKeys({ " ": () => (player.playing ? player.pause() : player.play()) });
  return (
    <>
      <div class="rate-replay">
        <ReplayPanel player={player} review={review} dancerName={said.dancer} />
        {shown === "video" && <Following take={take} player={player} onError={() => show("unplayable")} />}
      </div>
      {shown === "unplayable" && <p class="quiet">{said.noVideo}</p>}
      {shown !== "unplayable" && take.video_marks.length > 0 && (
        <button type="button" class="link" onClick={() => show(shown === "video" ? "figure" : "video")}>
          {shown === "video" ? said.showFigure : said.showVideo}
        </button>
      )}
    </>
  );
}

function Following({ take, player, onError }: Pick<Props, "take"> & { player: Player; onError: () => void }) {
  const element = useRef<HTMLVideoElement>(null);
  const follow = () => element.current && keepInStep(element.current, player, take.video_marks);
  useEffect(() => player.subscribe(follow), [player]);
  return (
    // biome-ignore lint/a11y/useMediaCaption: a dancer's own video has none
    <video
      ref={element}
      src={`/api/takes/${take.take_id}/video`}
      aria-label={said.video}
      playsInline
      onLoadedData={follow}
      onSeeked={() => player.playing || follow()}
      onError={onError}
    />
  );
}

function keepInStep(video: HTMLVideoElement, player: Player, marks: Api["Mark"][]): void {
  const mark = marks.findLast(({ music_s }) => music_s <= player.time_s) ?? marks[0];
  if (!mark || video.seeking || !video.readyState) return;
  const wanted_s = mark.clock_s + (player.time_s - mark.music_s) / mark.speed;
  const within_s = Math.min(Math.max(wanted_s, 0), video.duration);
  const behind_s = within_s - video.currentTime;
  const plays = player.playing && wanted_s === within_s;
  if (Math.abs(behind_s) > (plays ? SEEK_BEYOND_S : MAX_DRIFT_S)) video.currentTime = within_s;
  const catchingUp = Math.abs(behind_s) > MAX_DRIFT_S ? 1 + 0.2 * Math.sign(behind_s) : 1;
  video.playbackRate = (catchingUp * player.speed) / mark.speed;
  video.muted = player.muted || player.replay.music !== null;
  if (!plays) video.pause();
  else if (video.paused) video.play().catch(() => {});
}
