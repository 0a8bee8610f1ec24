import { useEffect, useRef, useState } from "preact/hooks";
import { Icon } from "../../Icon";
import { usePlayer } from "../../replay/player";
import { Track } from "../../scene/track";
import { editWords as words } from "../../text/edit";
import { call, download } from "../api";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { useLoad } from "../load";
import { Card, Loaded, Tag, Warning } from "../ui";
import { About } from "./About";
import { type Changes, useChanges } from "./changes";
import { Deck, decoded } from "./deck";
import type { LessonProps } from "./Edit";
import { Grid, Trim } from "./Grid";
import { useKeys } from "./keys";
import { Marks } from "./Marks";
import { Viewer } from "./Viewer";
import { Wave } from "./Wave";

export interface ToolProps {
  deck: Deck;
  changes: Changes;
}

async function loadRecording(lesson_id: string) {
  const draft = await call("GET /api/lessons/{lesson_id}/draft", { lesson_id });
  const [teacher, waveform, samples] = await Promise.all([
    call("GET /api/lessons/{lesson_id}/stage", { lesson_id, draft: true }).then((stage) => Track.ofLesson(stage)),
    call("GET /api/lessons/{lesson_id}/waveform", { lesson_id }),
    draft.has_music ? download("GET /api/lessons/{lesson_id}/music", { lesson_id, draft: true }).then(decoded) : null,
    wearStudioAvatar(),
  ]);
  return { draft, teacher, waveform, samples };
}

export function Editor({ lesson, onChange }: LessonProps) {
  const load = useLoad(() => loadRecording(lesson.lesson_id));
  const onReplaced = () => {
    onChange();
    load.again();
  };
  return (
    <Loaded load={load}>
      {(recording) => <Bench key={recording.draft.revision} {...{ lesson, onChange, onReplaced, ...recording }} />}
    </Loaded>
  );
}

type BenchProps = LessonProps & Awaited<ReturnType<typeof loadRecording>> & { onReplaced: () => void };

function Bench({ lesson, onChange, onReplaced, teacher, waveform, samples, draft: first }: BenchProps) {
  const changes = useChanges(lesson.lesson_id, first);
  const [deck] = useState(() => new Deck(first, samples));
  const bench = useRef<HTMLDivElement>(null);
  deck.follow(changes.draft);
  useEffect(() => () => deck.dispose(), []);
  useKeys(bench);
  const tools = { deck, changes };
  return (
    <div class="stack edit-bench" ref={bench}>
      <Status {...{ lesson, onChange, changes }} />
      <section class="card edit-desk">
        <Viewer lesson_id={lesson.lesson_id} videos={changes.draft.videos} {...{ deck, teacher }} />
        <Wave draft={changes.draft} {...{ deck, waveform }} />
        <Transport {...tools} />
      </section>
      <div class="edit-failure">
        <Warning>{changes.failure}</Warning>
      </div>
      <div class="edit-tools">
        <div class="stack">
          <Grid {...tools} />
          <Trim {...tools} />
        </div>
        <Marks {...tools} />
        <div class="stack">
          <Checks {...tools} />
          <About {...{ lesson, onChange, onReplaced, changes }} />
        </div>
      </div>
    </div>
  );
}

function Status({ lesson, onChange, changes }: LessonProps & Pick<ToolProps, "changes">) {
  const { unpublished, warnings } = changes.draft;
  const { version, archived, lesson_id } = lesson;
  const said = !version ? words.status.never : words.status[unpublished ? "changed" : "live"](version);
  return (
    <>
      <Warning>{archived && words.status.archived}</Warning>
      <div class="edit-status">
        <p role="status">
          <Tag good={!unpublished && version > 0}>{said}</Tag>
        </p>
        {warnings.length > 0 && (
          <button type="button" class="link" onClick={() => document.getElementById("edit-checks")?.focus()}>
            {words.checks.several(warnings.length)}
          </button>
        )}
        {version > 0 && <a href={`#/lessons/${lesson_id}`}>{words.open}</a>}
        <button
          type="button"
          class="button primary"
          aria-disabled={!unpublished}
          onClick={() => changes.publish().then(onChange)}
        >
          {words.publish}
        </button>
      </div>
    </>
  );
}

function Transport({ deck, changes }: ToolProps) {
  const isPlaying = usePlayer(deck, () => deck.isPlaying);
  const clicks = usePlayer(deck, () => deck.clicks);
  const place = usePlayer(deck, () => (deck.count < 1 ? words.position(deck.count) : words.counts(deck.selection)));
  return (
    <>
      <div class="edit-transport pills">
        <button type="button" class="edit-play" data-key=" " onClick={() => deck.toggle()}>
          <Icon name={isPlaying ? "pause" : "play"} />
          {isPlaying ? words.pause : words.play}
        </button>
        <button type="button" aria-pressed={clicks} onClick={() => (deck.clicks = !clicks)}>
          {words.clicks}
        </button>
        <button type="button" data-key="z" aria-disabled={!changes.canUndo} onClick={changes.undo}>
          {words.undo}
        </button>
        <p>
          <strong>{place}</strong>
          <small>{words.waveHint}</small>
        </p>
        <details>
          <summary>{words.keys}</summary>
          <dl>
            {words.shortcuts.map(([keys, action]) => (
              <div key={keys}>
                <dt>{keys}</dt>
                <dd>{action}</dd>
              </div>
            ))}
          </dl>
        </details>
      </div>
      <Warning>{usePlayer(deck, () => deck.hasFailed) && words.noSound}</Warning>
    </>
  );
}

function Checks({ deck, changes: { draft } }: ToolProps) {
  return (
    <div id="edit-checks" tabIndex={-1}>
      <Card title={words.checks.title} hint={draft.warnings.length ? undefined : words.checks.none}>
        {[...new Set(draft.warnings.map(({ text }) => text))].map((said) => (
          <div key={said} class="warning">
            <div class="edit-places">
              {draft.warnings.map(
                ({ counts, text }) =>
                  counts &&
                  text === said && (
                    <button
                      key={counts.first_count}
                      type="button"
                      class="link"
                      onClick={() => deck.select(counts.first_count, counts.last_count)}
                    >
                      {words.counts(counts)}
                    </button>
                  ),
              )}
            </div>
            {said}
          </div>
        ))}
      </Card>
    </div>
  );
}
