import { useEffect, useState } from "preact/hooks";
import { usePreference } from "../../preferences";
import { usePlayer } from "../../replay/player";
import { editWords } from "../../text/edit";
import { togetherWords } from "../../text/together";
import { type Api, call } from "../api";
import { loadSound } from "../dance/material";
import { LessonPlayer, playerWithoutLesson } from "../dance/player";
import { Practice } from "../dance/practice";
import { loadPairedRigs, usualRig } from "../dance/rig";
import { useWakeLock } from "../dance/wakeLock";
import { useLoad } from "../load";
import { Choice, Loaded, Warning } from "../ui";
import { RigPlan } from "./RigPlan";
import type { RehearsalProps } from "./shared";

const words = { ...editWords.rig, ...togetherWords.rig };

async function loadMusic(lesson_id: string) {
  const lesson = await call("GET /api/lessons/{lesson_id}", { lesson_id });
  return { lesson, sound: await loadSound(lesson, 1) };
}

export function OnRig(props: RehearsalProps) {
  const { lesson_id } = props.rehearsal;
  const load = useLoad(() => Promise.all([loadPairedRigs(), lesson_id ? loadMusic(lesson_id) : undefined]));
  return (
    <Loaded load={load}>
      {([rigs, music]) =>
        rigs.length ? (
          <Recorder {...props} rigs={rigs} music={music} />
        ) : (
          <p>
            {words.none} <a href="#/rigs">{words.add}</a>.
          </p>
        )
      }
    </Loaded>
  );
}

type Props = RehearsalProps & { rigs: Api["Rig"][]; music?: Awaited<ReturnType<typeof loadMusic>> };

function Recorder({ rehearsal, onChange, rigs, music }: Props) {
  const [usual, chooseRig] = usePreference(usualRig);
  const rig_id = (rigs.find((rig) => rig.rig_id === usual) ?? rigs[0])?.rig_id ?? "";
  const [practice] = useState(
    () =>
      new Practice(
        music ? new LessonPlayer(music.lesson, music.sound) : playerWithoutLesson(),
        onChange,
        rehearsal.rehearsal_id,
      ),
  );
  useEffect(() => void practice.watch(rig_id), [rig_id]);
  useEffect(() => () => void practice.leave(), []);
  const isRunning = usePlayer(practice, () => practice.mode === "scored");
  const canStart = usePlayer(practice, () => practice.canRecord && !practice.isBusy);
  const problem = usePlayer(practice, () => practice.problem);
  const status = usePlayer(practice, () => statusOf(practice));
  useWakeLock(isRunning);
  return (
    <>
      <Choice
        label={words.which}
        options={rigs.map((rig) => [rig.rig_id, rig.name])}
        value={rig_id}
        disabled={isRunning}
        onChange={(event) => chooseRig(event.currentTarget.value)}
      />
      <LiveFloor practice={practice} rig_id={rig_id} />
      <Warning>{problem}</Warning>
      <p class="together-status">{status}</p>
      <p class="quiet">
        {music?.lesson.has_music ? words.music : words.noMusic} {words.ready}
      </p>
      <button
        type="button"
        class="button primary"
        aria-disabled={!isRunning && !canStart}
        onClick={() => (isRunning ? practice.review() : practice.getScored())}
      >
        {isRunning ? words.stop : words.start}
      </button>
    </>
  );
}

function statusOf({ mode, player, canRecord, rig, problem }: Practice): string {
  if (!canRecord && mode !== "scored") return problem ? "" : words.connecting;
  const sees = words.sees(rig?.places_m.length ?? 0);
  if (mode !== "scored") return sees;
  return `${player.heard().speed ? `${words.recording(player.time_s - player.lesson.start_s)}.` : words.placing} ${sees}`;
}

function LiveFloor({ practice, rig_id }: { practice: Practice; rig_id: string }) {
  usePlayer(practice, () => practice.pose);
  return <RigPlan key={rig_id} rig_id={rig_id} places_m={practice.rig?.places_m ?? []} />;
}
