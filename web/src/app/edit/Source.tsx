import { useState } from "preact/hooks";
import { editWords } from "../../text/edit";
import { Refusal } from "../api";
import { type Entries, Field, Form } from "../ui";
import { Meter } from "./Preparing";
import { RigTake } from "./RigTake";
import { type Files, KINDS, type SourceProps, useSending } from "./sending";

const words = editWords.source;

export function Source(props: SourceProps) {
  const [tab, setTab] = useState<"video" | "rig">("video");
  return (
    <>
      <fieldset class="pills" aria-label={words.how}>
        {(["video", "rig"] as const).map((each) => (
          <button key={each} type="button" aria-pressed={each === tab} onClick={() => setTab(each)}>
            {words.tabs[each]}
          </button>
        ))}
      </fieldset>
      {tab === "video" ? <Videos {...props} /> : <RigTake {...props} />}
    </>
  );
}

function Videos(props: SourceProps) {
  const { send, progress } = useSending(props);

  async function action({ file }: Entries) {
    const files: Files = KINDS.flatMap((kind) => (file(kind).name ? [[kind, file(kind)]] : []));
    if (files.every(([kind]) => kind === "music")) throw new Refusal(400, words.noVideo);
    await send(files);
  }

  const optional = { type: "file", required: false } as const;
  return (
    <Form label={words.send} action={action}>
      <p class="quiet">{words.hint}</p>
      <Field label={words.video} name="video" accept="video/*" {...optional} />
      <Field label={words.back_video} hint={words.backHint} name="back_video" accept="video/*" {...optional} />
      <Field label={words.music} hint={words.musicHint} name="music" accept="audio/*,.mp3,.m4a,.wav" {...optional} />
      {progress && <Meter {...progress} />}
    </Form>
  );
}
