import { editWords } from "../../text/edit";
import { loadPairedRigs } from "../dance/rig";
import { useLoad } from "../load";
import { Loaded } from "../ui";
import { Meter } from "./Preparing";
import { RigRecorder } from "./RigRecorder";
import { type SourceProps, useSending } from "./sending";

const words = editWords.rig;

export function RigTake(props: SourceProps) {
  const load = useLoad(loadPairedRigs);
  const { send, progress } = useSending(props);
  const makeLesson = (take_id: string, music?: File) => send(music ? [["music", music]] : [], take_id);
  return (
    <Loaded load={load}>
      {(rigs) =>
        rigs.length ? (
          <RigRecorder rigs={rigs} stop={words.stop} use={makeLesson} meanwhile={progress && <Meter {...progress} />} />
        ) : (
          <p>
            {words.none} <a href="#/rigs">{words.add}</a>.
          </p>
        )
      }
    </Loaded>
  );
}
