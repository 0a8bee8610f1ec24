import { words as appWords } from "../../text/app";
import { lessonWords } from "../../text/lesson";
import { moveWords } from "../../text/moves";
import { call } from "../api";
import { loadPairedRigs } from "../dance/rig";
import { Takes } from "../lessons/Takes";
import { onDemand, useLoad } from "../load";
import { useMe } from "../me";
import { HandIn } from "../record/HandIn";
import { handIn } from "../record/homework";
import { Card, Field, Loaded, Page, Warning } from "../ui";

const words = moveWords.practice;

export function FreePractice({ dancer_id }: { dancer_id: string }) {
  const isOwn = useMe().member_id === dancer_id;
  const load = useLoad(() => call("GET /api/members/{member_id}", { member_id: dancer_id }));
  return (
    <Loaded load={load}>
      {(dancer) => (
        <Page
          title={words.title}
          lead={words.lead}
          back={
            isOwn
              ? { href: "#/moves", label: appWords.sections.moves }
              : { href: `#/members/${dancer_id}`, label: dancer.name }
          }
        >
          <div class="columns">
            {dancer.consent?.recording ? (
              <>
                <Card title={words.phone} hint={words.phoneHint}>
                  <HandIn send={({ file }, onSent) => handIn({ dancer_id, file: file("video") }, onSent)}>
                    <Field label={lessonWords.file} name="video" type="file" accept="video/*" />
                  </HandIn>
                </Card>
                {isOwn && <OnRig />}
              </>
            ) : (
              <Warning>{lessonWords.noConsent(dancer.minor)}</Warning>
            )}
          </div>
          <Takes dancer_id={dancer_id} free_practice />
        </Page>
      )}
    </Loaded>
  );
}

/** Only a studio with a rig fetches what draws the dancer. */
function OnRig() {
  const { value } = useLoad(async () => {
    const rigs = await loadPairedRigs();
    return rigs.length ? { rigs, ...(await onDemand(import("../edit/RigRecorder"))) } : null;
  });
  const open = async (take_id: string) => void location.assign(`#/takes/${take_id}`);
  return value ? (
    <Card title={words.rig}>
      <value.RigRecorder rigs={value.rigs} stop={words.stop} use={open} />
    </Card>
  ) : null;
}
