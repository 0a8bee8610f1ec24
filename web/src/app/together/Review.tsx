import { useEffect, useRef, useState } from "preact/hooks";
import { Stacked } from "../../group/Eights";
import { GroupReview } from "../../group/GroupReview";
import type { Eight, Timelines } from "../../group/payload";
import { text } from "../../text";
import { words as common } from "../../text/app";
import { togetherWords } from "../../text/together";
import { type Api, call, download, explain } from "../api";
import { SaveButton } from "../classes/pieces";
import { useLoad } from "../load";
import { FoundMoves } from "../moves/FoundMoves";
import { Card, type Entries, Field, Form, Loaded, Waiting, Warning } from "../ui";
import { loadReplay, type RehearsalProps } from "./shared";

const words = togetherWords.review;
// The arrow keys move the slider a step at a time.
const SETTLE_MS = 400;

type Range = Api["CountRange"];

export function Review({ rehearsal, onChange }: RehearsalProps) {
  const { rehearsal_id, lesson_id } = rehearsal;
  const load = useLoad(() => loadReplay(rehearsal_id));
  const [failure, setFailure] = useState("");
  const settling = useRef(0);
  // Counted, so that the stacked timelines follow a change.
  const [changes, setChanges] = useState(0);
  useEffect(() => setFailure(""), [load.value]);

  async function change(fields: { sensitivity?: number; differing?: { ranges: Range[] } }) {
    await call("PATCH /api/rehearsals/{rehearsal_id}", { rehearsal_id, ...fields });
    onChange();
    load.again();
    if (fields.differing) setChanges((count) => count + 1);
  }

  function setSensitivity(sensitivity: number) {
    clearTimeout(settling.current);
    const save = () => change({ sensitivity }).catch((error) => setFailure(explain(error)));
    settling.current = setTimeout(save, SETTLE_MS);
  }

  if (!load.value && !load.failure) return <Waiting>{words.working}</Waiting>;
  return (
    <Loaded load={load}>
      {({ payload, video }) => (
        <>
          <Warning>{failure}</Warning>
          <GroupReview
            payload={payload}
            video={video}
            onSensitivity={setSensitivity}
            clip={(eight) => <Clips rehearsal={rehearsal} eight={eight} hasVideo={Boolean(video)} />}
            marking={
              <Differing ranges={rehearsal.differing} onChange={(ranges) => change({ differing: { ranges } })} />
            }
            more={
              <>
                {lesson_id && <History key={changes} rehearsal={rehearsal} />}
                <OwnTakes rehearsal={rehearsal} />
              </>
            }
          />
        </>
      )}
    </Loaded>
  );
}

function Clips({ rehearsal, eight, hasVideo }: { rehearsal: Api["Rehearsal"]; eight: Eight; hasVideo: boolean }) {
  const { rehearsal_id } = rehearsal;
  const [first_count, last_count] = [Math.max(eight.counts[0], 1), eight.counts[1]];
  const name = words.clipName(togetherWords.titleOf(rehearsal), eight.counts);
  const clip = (avatars: boolean) => () =>
    download("GET /api/rehearsals/{rehearsal_id}/clip", { rehearsal_id, first_count, last_count, avatars });
  return (
    <div class="together-clips">
      <SaveButton label={words.clip} name={name} file={clip(false)} />
      {hasVideo && <SaveButton label={words.avatarClip} name={name} file={clip(true)} />}
    </div>
  );
}

function Differing({ ranges, onChange }: { ranges: Range[]; onChange: (ranges: Range[]) => Promise<void> }) {
  const said = togetherWords.differ;

  function add({ text }: Entries) {
    const ends = [text("first"), text("last")].map(Number);
    return onChange([...ranges, { first_count: Math.min(...ends), last_count: Math.max(...ends) }]);
  }

  return (
    <details class="together-differing" open={ranges.length > 0 || undefined}>
      <summary>{said.title}</summary>
      <p class="quiet">{said.hint}</p>
      {ranges.map((range) => {
        const counts: [number, number] = [range.first_count, range.last_count];
        const action = () => onChange(ranges.filter((each) => each !== range));
        return (
          <Form key={counts.join()} secondary label={said.remove} action={action}>
            <strong>{text.counts(counts)}</strong>
          </Form>
        );
      })}
      <Form secondary clears label={said.add} action={add}>
        <Field label={said.from} name="first" type="number" min={1} max={4000} />
        <Field label={said.to} name="last" type="number" min={1} max={4000} />
      </Form>
    </details>
  );
}

function OwnTakes({ rehearsal: { dancers, lesson_id } }: Pick<RehearsalProps, "rehearsal">) {
  const hasMoves = useLoad(() => call("GET /api/moves")).value?.moves.length;
  return (
    <>
      {hasMoves ? (
        <Card title={words.moves}>
          {dancers.map((each) => (
            <FoundMoves key={each.take_id} {...each} />
          ))}
        </Card>
      ) : null}
      {lesson_id && (
        <Card title={words.takes} hint={words.takesHint}>
          <div class="buttons">
            {dancers.map(({ take_id, name }) => (
              <a key={take_id} class="button" href={`#/takes/${take_id}`}>
                {name}
              </a>
            ))}
          </div>
        </Card>
      )}
    </>
  );
}

function History({ rehearsal: { rehearsal_id, lesson_id } }: Pick<RehearsalProps, "rehearsal">) {
  const load = useLoad(async () =>
    (await call("GET /api/lessons/{lesson_id}/synchrony", { lesson_id })).timelines.toReversed(),
  );
  return (
    <Loaded load={load}>
      {(all) =>
        all.length > 1 && (
          <Stacked
            timelines={stacked(all)}
            links={all.map((each) => (each.rehearsal_id === rehearsal_id ? "" : `#/together/${each.rehearsal_id}`))}
          />
        )
      }
    </Loaded>
  );
}

/** A column for each eight that any of them has. */
function stacked(timelines: Api["SynchronyTimeline"][]): Timelines {
  const eightOf = ({ counts }: { counts: Range | null }) => Math.floor(((counts?.first_count ?? 1) - 1) / 8);
  const eights = [...new Set(timelines.flatMap((each) => each.segments.map(eightOf)))].sort((a, b) => a - b);
  return {
    counts: eights.map((eight) => [8 * eight + 1, 8 * eight + 8]),
    rows: timelines.map(({ danced_at, title, similarity, segments }) => ({
      label: common.list(common.day(danced_at), title),
      similarity,
      segments: eights.map((eight) => {
        const found = segments.find((each) => eightOf(each) === eight);
        return found ? { ...found, meant_to_differ: found.differing } : null;
      }),
    })),
  };
}
