import { useEffect, useMemo, useState } from "preact/hooks";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { LiveDancer } from "../../scene/live";
import { editWords } from "../../text/edit";
import { type Api, call, explain, Refusal } from "../api";
import { sleep } from "../dance/clock";
import { LessonPlayer } from "../dance/player";
import { Practice } from "../dance/practice";
import { loadPairedRigs, usualRig } from "../dance/rig";
import { useWakeLock } from "../dance/wakeLock";
import { useLoad } from "../load";
import { Choice, Field, Loaded, Waiting, Warning } from "../ui";
import { decoded } from "./deck";
import { Meter } from "./Preparing";
import { type SourceProps, useSending } from "./sending";
import { Figure } from "./Viewer";

const words = editWords.rig;
// The service ends a take at 15 minutes.
const LONGEST_S = 14 * 60;
const STORED_WITHIN_S = 60;

interface Tune {
  file: File;
  samples: AudioBuffer;
}

export function RigTake(props: SourceProps) {
  const load = useLoad(loadPairedRigs);
  return (
    <Loaded load={load}>
      {(rigs) =>
        rigs.length ? (
          <Recorder rigs={rigs} {...props} />
        ) : (
          <p>
            {words.none} <a href="#/rigs">{words.add}</a>.
          </p>
        )
      }
    </Loaded>
  );
}

function Recorder({ rigs, ...props }: SourceProps & { rigs: Api["Rig"][] }) {
  const [usual, chooseRig] = usePreference(usualRig);
  const rig_id = (rigs.find((rig) => rig.rig_id === usual) ?? rigs[0])?.rig_id ?? "";
  const [tune, setTune] = useState<Tune>();
  const [state, setState] = useState<{ take_id?: string; failure?: string }>({});
  const { send, progress } = useSending(props);

  async function makeLesson(take_id: string) {
    setState({ take_id });
    try {
      await stored(take_id);
      await send(tune ? [["music", tune.file]] : [], take_id);
    } catch (error) {
      setState({ take_id, failure: explain(error) });
    }
  }

  async function chooseTune(file?: File) {
    const samples = file && (await decoded(file).catch(() => undefined));
    setTune(samples && { file, samples });
    setState(file && !samples ? { failure: words.unplayable } : {});
  }

  const practice = useMemo(() => new Practice(playerOf(tune), makeLesson), [tune]);
  useEffect(() => void practice.watch(rig_id), [practice, rig_id]);
  useEffect(() => () => void practice.leave(), [practice]);
  const isRunning = usePlayer(practice, () => practice.mode === "scored");
  const canStart = usePlayer(practice, () => practice.canRecord && !practice.isBusy);
  const problem = usePlayer(practice, () => practice.problem);
  const status = usePlayer(practice, () => statusOf(practice));
  const poseNow = useMemo(() => livePose(practice), [practice]);
  useWakeLock(isRunning);

  const { take_id, failure } = state;
  if (take_id && !failure) return progress ? <Meter {...progress} /> : <Waiting>{words.storing}</Waiting>;
  return (
    <>
      <fieldset class="stack" disabled={isRunning}>
        <Choice
          label={words.which}
          options={rigs.map((rig) => [rig.rig_id, rig.name])}
          value={rig_id}
          onChange={(event) => chooseRig(event.currentTarget.value)}
        />
        <Field
          label={words.music}
          hint={tune?.file.name ?? words.musicHint}
          type="file"
          accept="audio/*,.mp3,.m4a,.wav"
          required={false}
          onChange={(event) => chooseTune(event.currentTarget.files?.[0])}
        />
      </fieldset>
      <div class="edit-viewer">
        <Figure label={words.figure} poseNow={poseNow} isMirrored />
      </div>
      <Warning>{failure || problem}</Warning>
      <p>{status}</p>
      <div class="buttons">
        <button
          type="button"
          class="button primary"
          aria-disabled={!isRunning && !canStart}
          onClick={() => (isRunning ? practice.review() : practice.getScored())}
        >
          {isRunning ? words.stop : words.start}
        </button>
        {take_id && !isRunning && (
          <button type="button" class="button" onClick={() => makeLesson(take_id)}>
            {words.again}
          </button>
        )}
      </div>
    </>
  );
}

/** Of a lesson that does not exist yet, and so has no id. Without music it plays on a silent clock. */
function playerOf(tune?: Tune): LessonPlayer {
  const end_s = Math.min(tune?.samples.duration ?? LONGEST_S, LONGEST_S);
  const lesson = { start_s: 0, end_s, counts: null, markings: null } as Api["Lesson"];
  return new LessonPlayer(lesson, { samples: tune?.samples ?? null, speed: 1 });
}

function statusOf({ mode, player, canRecord, pose, problem }: Practice): string {
  if (mode === "scored") return player.time_s > 0 ? words.recording(player.time_s) : words.placing;
  if (!canRecord) return problem ? "" : words.connecting;
  return pose ? words.ready : words.unseen;
}

function livePose(practice: Practice): () => Float32Array {
  const dancer = new LiveDancer();
  let seen: ArrayBuffer | undefined;
  return () => {
    const { pose, player } = practice;
    dancer.learnsFront = player.time_s <= 0;
    if (!pose) dancer.lose();
    else if (pose !== seen) dancer.see(pose);
    seen = pose;
    return dancer.onStage;
  };
}

async function stored(take_id: string): Promise<void> {
  for (let waited_s = 0; waited_s < STORED_WITHIN_S; waited_s += 0.5) {
    const { state, partial, failure } = await call("GET /api/takes/{take_id}", { take_id });
    if (state === "failed") throw new Refusal(409, failure);
    if (state !== "open" && state !== "capturing" && !partial) return;
    await sleep(0.5);
  }
  throw new Refusal(409, words.notStored);
}
