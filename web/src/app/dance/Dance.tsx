import "./dance.css";
import { useEffect, useState } from "preact/hooks";
import { Icon } from "../../Icon";
import { band } from "../../payload";
import { usePlayer } from "../../replay/player";
import { Counter } from "../../replay/ReplayPanel";
import { Track } from "../../scene/track";
import { text } from "../../text";
import { words } from "../../text/app";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import type { AreaProps } from "../areas";
import { useLoad } from "../load";
import { loadRigs } from "../studio/Rigs";
import { Choice, Loaded, Page, Warning } from "../ui";
import { LiveStage } from "./LiveStage";
import { loadSound, Practice } from "./practice";

const SPEEDS = [0.5, 0.75, 1];
const RIG_KEY = "eightcount.rig";

type Material = Awaited<ReturnType<typeof loadMaterial>>;

/** All of it comes first, so that a poor connection cannot stall the music. */
async function loadMaterial(lesson_id: string) {
  const lesson = await call("GET /api/lessons/{lesson_id}", { lesson_id });
  const [stage, music, rigs] = await Promise.all([
    call("GET /api/lessons/{lesson_id}/stage", { lesson_id, version: lesson.version }),
    loadSound(lesson, 1),
    loadRigs(),
  ]);
  const teacher = await Track.unpack(stage, stage.teacher);
  return { lesson, teacher, music, rigs: rigs.filter((rig) => rig.paired) };
}

export default function Dance({ path: [lesson_id = ""] }: AreaProps) {
  const load = useLoad(() => loadMaterial(lesson_id));
  return (
    <Loaded load={load}>
      {(material) => (
        <Page title={material.lesson.title} back={{ href: `#/lessons/${lesson_id}`, label: words.take.back }}>
          {material.rigs.length ? <Floor {...material} /> : <Warning>{words.dance.noRig}</Warning>}
        </Page>
      )}
    </Loaded>
  );
}

function Floor({ lesson, teacher, music, rigs }: Material) {
  const [practice] = useState(() => {
    const created = new Practice(lesson, music, (take_id) => moveOn(`#/takes/${take_id}`));
    // A device tends to stay in one room.
    const usual = rigs.find((rig) => rig.rig_id === localStorage.getItem(RIG_KEY));
    created.watch((usual ?? rigs.find((rig) => rig.online) ?? rigs[0])?.rig_id ?? "");
    return created;
  });
  useEffect(() => () => void practice.leave(), [practice]);
  const phase = usePlayer(practice, () => practice.phase);
  useWakeLock(phase === "countdown" || phase === "playing");
  return (
    <>
      <section class="replay floor" aria-label={words.dance.floor}>
        <LiveStage practice={practice} teacher={teacher} />
        <Message practice={practice} />
        <Controls practice={practice} counts={lesson.counts} />
        <Scores practice={practice} />
      </section>
      {phase === "ready" && (
        <Choice
          label={words.dance.rig}
          value={practice.rigId}
          options={rigs.map((rig) => [rig.rig_id, rig.name])}
          onChange={({ currentTarget: { value } }) => {
            localStorage.setItem(RIG_KEY, value);
            practice.watch(value);
          }}
        />
      )}
    </>
  );
}

/** Nobody touches the screen while dancing. */
function useWakeLock(isWanted: boolean) {
  useEffect(() => {
    const lock = isWanted ? navigator.wakeLock?.request().catch(() => null) : null;
    return () => void lock?.then((held) => held?.release());
  }, [isWanted]);
}

function Message({ practice }: { practice: Practice }) {
  const problem = usePlayer(practice, () => {
    if (practice.isConnected !== false) return practice.failure || practice.rig?.detail || practice.notice;
    return practice.phase === "ready" ? words.dance.offline : words.dance.offlineInTake;
  });
  const status = usePlayer(practice, () => {
    if (practice.awaitsMusic) return words.dance.fetchingMusic;
    return practice.phase === "ready" && !practice.canStart
      ? words.dance.connecting
      : words.dance.phases[practice.phase];
  });
  return (
    <p class={problem ? "caption lit" : "caption"} role="status">
      {problem || status}
    </p>
  );
}

function Controls({ practice, counts }: { practice: Practice; counts: Api["CountGrid"] | null }) {
  const phase = usePlayer(practice, () => practice.phase);
  const speed = usePlayer(practice, () => practice.speed);
  const count = usePlayer(
    practice,
    () => counts && counts.beats_s.findLastIndex((beat_s) => beat_s <= practice.music.time_s) + 1 - counts.first_count,
  );
  const isRunning = phase === "countdown" || phase === "playing";
  const hasTake = isRunning || phase === "paused";
  const canPress = usePlayer(practice, () => hasTake || practice.canStart);
  const press = () => (isRunning ? practice.pause() : hasTake ? practice.resume() : practice.start());
  return (
    <div class="controls">
      <button type="button" class="go" aria-disabled={!canPress} onClick={press}>
        <Icon name={isRunning ? "pause" : "play"} />
        {isRunning ? text.replay.pause : hasTake ? words.dance.resume : words.dance.start}
      </button>
      {hasTake && (
        <button type="button" class="stop" onClick={() => practice.stop()}>
          <Icon name="stop" />
          {words.dance.stop}
        </button>
      )}
      {hasTake && <div class="counter">{count !== null && <Counter count={Math.max(count, -8)} />}</div>}
      {(phase === "ready" || phase === "paused") && (
        <fieldset aria-label={text.replay.speed}>
          {SPEEDS.map((option) => (
            <button
              key={option}
              type="button"
              aria-pressed={option === speed}
              onClick={() => practice.chooseSpeed(option)}
            >
              {text.replay.times(option)}
            </button>
          ))}
        </fieldset>
      )}
    </div>
  );
}

function Scores({ practice }: { practice: Practice }) {
  const scores = usePlayer(practice, () => practice.scores);
  return (
    <div class="live-scores" role="log" aria-label={words.dance.scores}>
      {scores.map(({ segment, overall }, index) => (
        <p key={index} class={overall === null ? "none" : band(overall)}>
          <small>{text.counts(segment.counts)}</small> {text.score(overall)}
        </p>
      ))}
    </div>
  );
}
