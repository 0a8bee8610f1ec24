/** Records a take that has no lesson. */

import "./edit.css";
import type { ComponentChildren } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { LiveDancer } from "../../scene/live";
import { editWords } from "../../text/edit";
import { type Api, call, explain, Refusal } from "../api";
import { sleep } from "../dance/clock";
import { playerWithoutLesson } from "../dance/player";
import { Practice } from "../dance/practice";
import { usualRig } from "../dance/rig";
import { useWakeLock } from "../dance/wakeLock";
import { Choice, Field, Waiting, Warning } from "../ui";
import { decoded } from "./deck";
import { Figure } from "./Viewer";

const words = editWords.rig;
const STORED_WITHIN_S = 60;

interface Tune {
  file: File;
  samples: AudioBuffer;
}

interface Props {
  rigs: Api["Rig"][];
  /** The label of the button that ends it. */
  stop: string;
  /** Once the rig has sent all of it. */
  use: (take_id: string, music?: File) => Promise<void>;
  /** Shown while that goes on. */
  meanwhile?: ComponentChildren;
}

export function RigRecorder({ rigs, stop, use, meanwhile }: Props) {
  const [usual, chooseRig] = usePreference(usualRig);
  const rig_id = (rigs.find((rig) => rig.rig_id === usual) ?? rigs[0])?.rig_id ?? "";
  const [tune, setTune] = useState<Tune>();
  const [state, setState] = useState<{ take_id?: string; failure?: string }>({});

  async function finish(take_id: string) {
    setState({ take_id });
    try {
      await stored(take_id);
      await use(take_id, tune?.file);
    } catch (error) {
      setState({ take_id, failure: explain(error) });
    }
  }

  async function chooseTune(file?: File) {
    const samples = file && (await decoded(file).catch(() => undefined));
    setTune(samples && { file, samples });
    setState(file && !samples ? { failure: words.unplayable } : {});
  }

  const practice = useMemo(() => new Practice(playerWithoutLesson(tune?.samples), finish), [tune]);
  useEffect(() => void practice.watch(rig_id), [practice, rig_id]);
  useEffect(() => () => void practice.leave(), [practice]);
  const isRunning = usePlayer(practice, () => practice.mode === "scored");
  const canStart = usePlayer(practice, () => practice.canRecord && !practice.isBusy);
  const problem = usePlayer(practice, () => practice.problem);
  const status = usePlayer(practice, () => statusOf(practice));
  const poseNow = useMemo(() => livePose(practice), [practice]);
  useWakeLock(isRunning);

  const { take_id, failure } = state;
  if (take_id && !failure) return <>{meanwhile ?? <Waiting>{words.storing}</Waiting>}</>;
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
          {isRunning ? stop : words.start}
        </button>
        {take_id && !isRunning && (
          <button type="button" class="button" onClick={() => finish(take_id)}>
            {words.again}
          </button>
        )}
      </div>
    </>
  );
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
