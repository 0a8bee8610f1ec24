import "./dance.css";
import { useEffect, useRef, useState } from "preact/hooks";
import { band } from "../../payload";
import { showsNumbers, usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { text } from "../../text";
import { danceWords as words } from "../../text/dance";
import { moveOn } from "../address";
import type { Api } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Loaded, Page } from "../ui";
import { AudioDelay } from "./AudioDelay";
import { Actions, Looks, Transport } from "./Controls";
import { showsLiveScores } from "./choices";
import { toggleFullScreen, useKeys } from "./keys";
import { LiveStage } from "./LiveStage";
import { loadMaterial, type Material } from "./material";
import { LessonPlayer, SPEEDS } from "./player";
import { Practice } from "./practice";
import { loadPairedRigs, usualRig } from "./rig";
import { Strip } from "./Strip";
import { statusOf } from "./status";
import { useWakeLock } from "./wakeLock";

const SHOWN_SCORES = 4;

type Rigs = { rigs: Api["Rig"][] };

export default function Dance({ path: [lesson_id = "", counts = "", percent = ""] }: AreaProps) {
  const me = useMe();
  const load = useLoad(() => Promise.all([loadMaterial(lesson_id), me.dances ? loadPairedRigs() : []]));
  return (
    <Loaded load={load}>
      {([material, rigs]) => (
        <Page title={material.lesson.title} back={{ href: `#/lessons/${lesson_id}`, label: words.back }}>
          <Floor {...material} rigs={rigs} counts={counts} percent={percent} />
        </Page>
      )}
    </Loaded>
  );
}

/** An address with a loop in it plays at once, if it was reached by a press. */
function followAddress(player: LessonPlayer, counts: string, percent: string): void {
  const [, first, last] = counts.match(/^(\d+)-(\d+)$/) ?? [];
  if (!first || !last) return;
  player.setLoop({ first_count: Number(first), last_count: Number(last) });
  player.setSpeed(SPEEDS.find((speed) => 100 * speed === Number(percent)) ?? 1);
  if (navigator.userActivation?.hasBeenActive) player.play();
}

function Floor({
  lesson,
  teacher,
  music,
  rigs,
  counts,
  percent,
}: Material & Rigs & { counts: string; percent: string }) {
  const [practice] = useState(() => {
    const player = new LessonPlayer(lesson, music);
    followAddress(player, counts, percent);
    return new Practice(player, (take_id) => moveOn(`#/takes/${take_id}`));
  });
  const { player } = practice;
  const [usual] = usePreference(usualRig);
  const rig = rigs.find(({ rig_id }) => rig_id === usual);
  useEffect(() => void practice.watch(rig?.rig_id ?? ""), [rig]);
  useEffect(() => () => void practice.leave(), []);

  const floor = useRef<HTMLElement>(null);
  const isScored = usePlayer(practice, () => practice.mode === "scored");
  useWakeLock(usePlayer(player, () => player.isPlaying));
  useKeys(practice, floor);
  // Somebody at home must not record whoever is in the studio.
  const mustAsk = rigs.length > 0 && !rig && usual !== "";
  return (
    <>
      <section class="dance-floor" ref={floor} aria-label={words.floor}>
        <div class="dance-scene">
          <LiveStage practice={practice} teacher={teacher} />
          <Scores practice={practice} />
        </div>
        {mustAsk ? <Place rigs={rigs} /> : <Status practice={practice} rigName={rig?.name} />}
        {!isScored && <Strip player={player} />}
        <div class="dance-bar">
          <Transport practice={practice} />
          <Looks practice={practice} onFullScreen={() => toggleFullScreen(floor.current)} />
          {!mustAsk && <Actions practice={practice} />}
        </div>
      </section>
      {!isScored && <More player={player} rigs={mustAsk ? [] : rigs} />}
    </>
  );
}

function Place({ rigs }: Rigs) {
  const [usual, choose] = usePreference(usualRig);
  const places = [...rigs, { rig_id: "", name: words.elsewhere }];
  return (
    <fieldset class="dance-place">
      <legend>
        {words.where} {usual === null && <small>{words.unasked}</small>}
      </legend>
      {places.map(({ rig_id, name }) => (
        <button key={rig_id} type="button" aria-pressed={rig_id === usual} onClick={() => choose(rig_id)}>
          {name}
        </button>
      ))}
    </fieldset>
  );
}

function Status({ practice, rigName = "" }: { practice: Practice; rigName?: string }) {
  const problem = usePlayer(practice, () => practice.problem);
  const isRecording = usePlayer(practice, () => practice.isRecording);
  const status = usePlayer(practice, () => statusOf(practice, rigName));
  return (
    <p class={isRecording ? "dance-status recording" : "dance-status"} role="status">
      {problem && <strong>{problem} </strong>}
      {!(problem && isRecording) && status}
    </p>
  );
}

function Scores({ practice }: { practice: Practice }) {
  const scores = usePlayer(practice, () => practice.scores);
  const [hasNumbers] = usePreference(showsNumbers);
  if (!usePreference(showsLiveScores)[0]) return null;
  return (
    <div class="dance-scores" role="log" aria-label={words.scores}>
      {scores.slice(-SHOWN_SCORES).map((score) => (
        <p key={score} class={score.overall === null ? "none" : band(score.overall)}>
          <small>{text.counts(score.segment.counts)}</small>{" "}
          {hasNumbers && score.overall !== null
            ? text.score(score.overall)
            : words.bands[score.overall === null ? "none" : band(score.overall)]}
        </p>
      ))}
    </div>
  );
}

function More({ player, rigs }: Rigs & { player: LessonPlayer }) {
  const me = useMe();
  const hasHeadset = useLoad(
    async () => (await navigator.xr?.isSessionSupported("immersive-vr").catch(() => false)) ?? false,
  );
  return (
    <div class="dance-more">
      {me.dances && hasHeadset.value && (
        <a class="button primary" href={`#/headset/${player.lesson.lesson_id}`}>
          {words.headset}
        </a>
      )}
      {rigs.length > 0 && (
        <details class="card">
          <summary>{words.rig}</summary>
          <Place rigs={rigs} />
        </details>
      )}
      <details class="card">
        <summary>{words.delay.title}</summary>
        <AudioDelay onStart={() => player.pause()} />
      </details>
      <details class="card">
        <summary>{words.keys.title}</summary>
        <dl class="dance-keys">
          {words.keys.list.map(([keys, does]) => (
            <div key={keys}>
              <dt>{keys}</dt>
              <dd>{does}</dd>
            </div>
          ))}
        </dl>
      </details>
    </div>
  );
}
