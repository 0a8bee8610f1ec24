import { queueWords } from "../../text/queue";
import { togetherWords as words } from "../../text/together";
import { moveOn } from "../address";
import { call, upload } from "../api";
import { Meter } from "../edit/Preparing";
import { useUploads } from "../edit/sending";
import { useLoad } from "../load";
import { Card, type Entries, Field, Form, Loaded, Missing, Page, Tabs, Waiting, Warning } from "../ui";
import { Matching } from "./Matching";
import { OnRig } from "./OnRig";
import { Rating } from "./Rating";
import { Review } from "./Review";
import { Deleting, Settings } from "./Settings";
import { BACK, type RehearsalProps } from "./shared";

const PARTS = new Map([
  ["", Review],
  ["rate", Rating],
  ["settings", Settings],
]);

export function RehearsalPage({ rehearsal_id, part }: { rehearsal_id: string; part: string }) {
  const load = useLoad(
    () => call("GET /api/rehearsals/{rehearsal_id}", { rehearsal_id }),
    (rehearsal) => rehearsal.state === "tracking" && 0.6,
  );
  const Part = PARTS.get(part);
  if (!Part) return <Missing />;
  return (
    <Loaded load={load}>
      {(rehearsal) => {
        const props = { rehearsal, onChange: load.again };
        const page = `#/together/${rehearsal_id}`;
        const tabs: [string, string][] = [
          [page, words.tabs.review],
          [`${page}/rate`, words.tabs.rate],
          [`${page}/settings`, words.tabs.settings],
        ];
        if (rehearsal.dancers.length === 2 && rehearsal.source !== "takes")
          tabs.splice(1, 0, [`#/couples/${rehearsal_id}`, words.tabs.couple]);
        return (
          <Page title={words.titleOf(rehearsal)} lead={words.describe(rehearsal)} back={BACK}>
            {rehearsal.state === "ready" ? (
              <>
                <Tabs label={words.tabs.label} tabs={tabs} />
                <Part {...props} />
              </>
            ) : (
              <>
                <Step {...props} />
                <Deleting {...props} />
              </>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function Step(props: RehearsalProps) {
  const { state, source, failure } = props.rehearsal;
  if (state === "matching") return <Matching {...props} />;
  const Source = source === "rig" ? OnRig : state === "failed" ? StartAgain : Files;
  return (
    <div class="together-single">
      <Warning>{state === "failed" && failure}</Warning>
      <Card>
        {state !== "tracking" ? (
          <Source {...props} />
        ) : (
          <>
            {source === "rig" ? <Waiting>{words.tracking.rig}</Waiting> : <Tracking {...props} />}
            <p class="quiet">{words.tracking.hint}</p>
          </>
        )}
      </Card>
    </div>
  );
}

/** A failed upload's files are gone, so another goes to a new rehearsal with the same details. */
function StartAgain({ rehearsal: { rehearsal_id, source, title, lesson_id, bpm } }: RehearsalProps) {
  async function replace() {
    const details = { source: source ?? "video", title, lesson_id, bpm: bpm || undefined };
    const made = await call("POST /api/rehearsals", details);
    await call("DELETE /api/rehearsals/{rehearsal_id}", { rehearsal_id });
    moveOn(`#/together/${made.rehearsal_id}`);
  }
  return <Form label={words.upload.again} action={replace} />;
}

function Files({ rehearsal: { rehearsal_id, source }, onChange }: RehearsalProps) {
  const { uploadAll, progress } = useUploads(onChange);
  const isVideo = source === "video";

  function send({ all }: Entries) {
    const files = all("files") as File[];
    const file_names = isVideo ? [] : files.map((file) => file.name.slice(-200));
    return uploadAll(
      files.map((file, index) => {
        const slot = { rehearsal_id, number: index + 1 };
        return [file, (onSent) => upload("PUT /api/rehearsals/{rehearsal_id}/files/{number}", slot, file, onSent)];
      }),
      () => call("POST /api/rehearsals/{rehearsal_id}/submit", { rehearsal_id, file_names }),
    );
  }

  return (
    <Form label={words.upload.send} action={send}>
      <Field
        {...words.upload[isVideo ? "video" : "files"]}
        name="files"
        type="file"
        accept={isVideo ? "video/*" : ".npz,.bvh,.c3d,.trc"}
        multiple={!isVideo}
      />
      {progress && <Meter {...progress} />}
      <p class="quiet">{words.upload.resumes}</p>
    </Form>
  );
}

function Tracking({ rehearsal: { rehearsal_id } }: RehearsalProps) {
  // With no worker up there is nobody to ask, and one may come.
  const ask = () => call("GET /api/rehearsals/{rehearsal_id}/place", { rehearsal_id }).catch(() => null);
  const { place = 0, share = 0 } = useLoad(ask, () => 1).value ?? {};
  return (
    <>
      <Meter share={share} text={words.tracking.progress(share)} />
      {place > 0 && <p role="status">{queueWords.place(place)}</p>}
    </>
  );
}
