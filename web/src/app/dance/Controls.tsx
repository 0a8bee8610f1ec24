import { Icon } from "../../Icon";
import { type Preference, usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { text } from "../../text";
import { danceWords as words } from "../../text/dance";
import { showsLiveScores, showsVideo, VIEWS, view } from "./choices";
import { type LessonPlayer, SPEEDS } from "./player";
import type { Practice } from "./practice";

export function Transport({ practice }: { practice: Practice }) {
  const { player } = practice;
  const isScored = usePlayer(practice, () => practice.mode === "scored");
  const isWaiting = usePlayer(practice, () => practice.mode === "scored" && practice.isBusy);
  const isPlaying = usePlayer(player, () => player.isPlaying);
  return (
    <div class="dance-transport">
      {!isScored && (
        <button type="button" class="round" aria-label={words.rewind} onClick={() => player.rewind()}>
          <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
            <path d="M6 6v12M18 6v12l-9-6z" />
          </svg>
        </button>
      )}
      <button
        type="button"
        class="dance-play"
        aria-disabled={isWaiting}
        aria-label={isPlaying ? text.replay.pause : text.replay.play}
        onClick={() => isWaiting || (player.isPlaying ? player.pause() : player.play())}
      >
        <Icon name={isPlaying ? "pause" : "play"} />
      </button>
      {!isScored && <Speeds player={player} />}
    </div>
  );
}

function Speeds({ player }: { player: LessonPlayer }) {
  const speed = usePlayer(player, () => player.speed);
  return (
    <fieldset class="dance-group" aria-label={text.replay.speed}>
      {SPEEDS.map((option) => (
        <button key={option} type="button" aria-pressed={option === speed} onClick={() => player.setSpeed(option)}>
          {text.replay.times(option)}
        </button>
      ))}
    </fieldset>
  );
}

/** One button for getting scored and for stopping, so that the focus stays on it. */
export function Actions({ practice }: { practice: Practice }) {
  const isScored = usePlayer(practice, () => practice.mode === "scored");
  const hasRig = usePlayer(practice, () => practice.hasRig);
  const canRecord = usePlayer(practice, () => practice.canRecord);
  const hasTake = usePlayer(practice, () => practice.isRecording || Boolean(practice.lastTakeId));
  return (
    <div class="dance-actions">
      {hasTake && !isScored && (
        <button type="button" onClick={() => practice.review()}>
          {words.review}
        </button>
      )}
      {hasRig || isScored ? (
        <button
          type="button"
          class="main"
          aria-disabled={!isScored && !canRecord}
          onClick={() => (isScored ? practice.review() : practice.getScored())}
        >
          <Icon name={isScored ? "stop" : "star"} />
          {isScored ? words.stop : words.getScored}
        </button>
      ) : (
        <a class="main" href={`#/record/${practice.player.lesson.lesson_id}`}>
          <Icon name="star" />
          {words.getScoredByCamera}
        </a>
      )}
    </div>
  );
}

export function Looks({ practice, onFullScreen }: { practice: Practice; onFullScreen: () => void }) {
  const [shownView, setView] = usePreference(view);
  const hasRig = usePlayer(practice, () => practice.hasRig || practice.isRecording);
  return (
    <div class="dance-looks">
      <fieldset class="dance-group" aria-label={words.view}>
        {VIEWS.map((option) => (
          <button key={option} type="button" aria-pressed={option === shownView} onClick={() => setView(option)}>
            {words.views[option]}
          </button>
        ))}
      </fieldset>
      {practice.player.lesson.videos.length > 0 && <Switch preference={showsVideo} label={words.video} />}
      {hasRig && <Switch preference={showsLiveScores} label={words.liveScores} />}
      {document.fullscreenEnabled && (
        <button type="button" onClick={onFullScreen}>
          {words.fullScreen}
        </button>
      )}
    </div>
  );
}

function Switch({ preference, label }: { preference: Preference<boolean>; label: string }) {
  const [isOn, setOn] = usePreference(preference);
  return (
    <button type="button" class="switch" role="switch" aria-checked={isOn} onClick={() => setOn(!isOn)}>
      {label}
    </button>
  );
}
