import { useState } from "preact/hooks";
import type { BlindPayload } from "../../payload";
import { text } from "../../text";
import { words } from "../../text/app";
import { rateWords } from "../../text/rate";
import { type Api, call, pages } from "../api";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { onDemand, useLoad } from "../load";
import { Choice, Loaded } from "../ui";
import { Desk, Ending, type Part, SegmentChoice } from "./Desk";
import type { Scheme } from "./Marking";
import { useOutbox, withUnsent } from "./outbox";

const said = rateWords.takes;
const PAGE_SIZE = 50;
const MAX_PAGE_SIZE = 200;

interface Filter {
  lesson_id: string;
  rated: boolean;
}

interface QueueProps {
  scheme: Scheme;
  titles: Map<string, string>;
}

export function Takes({ scheme }: { scheme: Scheme }) {
  const [filter, setFilter] = useState<Filter>({ lesson_id: "", rated: false });
  const lessons = useLoad(() => pages("GET /api/lessons")).value?.flatMap((page) => page.lessons) ?? [];
  const titles = new Map(lessons.filter(({ version }) => version).map((each) => [each.lesson_id, each.title]));
  return (
    <>
      <div class="rate-filters">
        <Choice
          label={said.lesson}
          options={[["", said.everyLesson], ...titles]}
          value={filter.lesson_id}
          onChange={(event) => setFilter({ ...filter, lesson_id: event.currentTarget.value })}
        />
        <Choice
          label={said.show}
          options={[
            ["", said.unrated],
            ["rated", said.rated],
          ]}
          value={filter.rated ? "rated" : ""}
          onChange={(event) => setFilter({ ...filter, rated: event.currentTarget.value !== "" })}
        />
        <SegmentChoice />
      </div>
      <Queue key={JSON.stringify(filter)} scheme={scheme} titles={titles} filter={filter} />
    </>
  );
}

/** It only grows, so that Previous always goes back to what was just rated. */
function Queue({ filter, ...props }: QueueProps & { filter: Filter }) {
  const outbox = useOutbox();
  const [at, setAt] = useState(0);
  const [queue] = useState({ takes: [] as Api["QueuedTake"][], page_token: "" });
  const load = useLoad(async () => {
    const unsent = outbox.unsent;
    // Those that were skipped come again, so ask for that many more.
    const page_size = Math.min(PAGE_SIZE + queue.takes.filter(({ marks }) => !marks.length).length, MAX_PAGE_SIZE);
    const page = await call("GET /api/rating/queue", { ...filter, page_size, page_token: queue.page_token });
    const known = new Set(queue.takes.map(({ take_id }) => take_id));
    for (const take of page.takes.filter(({ take_id }) => !known.has(take_id))) {
      queue.takes.push({ ...take, marks: withUnsent(take.marks, take.take_id, unsent) });
    }
    queue.page_token = page.next_page_token;
    return queue.takes;
  });
  const previous = at > 0 ? () => setAt(at - 1) : undefined;
  function next() {
    setAt(at + 1);
    if (at + 2 >= queue.takes.length) load.again();
  }

  const take = queue.takes[at];
  if (take) {
    const place = rateWords.desk.place(at + 1, queue.takes.length);
    return <TakeDesk key={take.take_id} {...props} take={take} place={place} onPrevious={previous} onNext={next} />;
  }
  return (
    <Loaded load={load}>
      {() => (
        <Ending onPrevious={previous} says={at ? said.done : filter.rated ? said.noneRated : said.none}>
          <a class="button" href="#/rate/agreement">
            {said.toFit}
          </a>
        </Ending>
      )}
    </Loaded>
  );
}

type TakeDeskProps = QueueProps & {
  take: Api["QueuedTake"];
  place: string;
  onPrevious?: () => void;
  onNext: () => void;
};

function TakeDesk({ take, titles, ...props }: TakeDeskProps) {
  const load = useLoad(async () => {
    const [{ Watching }, { payload }] = await Promise.all([
      onDemand(import("./Watching")),
      call("GET /api/takes/{take_id}/blind-replay", { take_id: take.take_id }),
      wearStudioAvatar(),
    ]);
    return { Watching, payload: payload as unknown as BlindPayload };
  });
  return (
    <Desk
      {...props}
      subject={{ take_id: take.take_id }}
      title={words.list(titles.get(take.lesson_id), words.day(take.started_at))}
      marks={take.marks}
      segments={load.value ? eightsOf(load.value.payload.segments) : null}
      noSegments={said.noSegments}
    >
      {(part) => (
        <Loaded load={load}>{({ Watching, payload }) => <Watching take={take} payload={payload} part={part} />}</Loaded>
      )}
    </Desk>
  );
}

function eightsOf(segments: BlindPayload["segments"]): Part[] {
  const eights = new Map<number, Part>();
  for (const { counts, start_s, end_s } of segments) {
    const number = Math.floor((counts[0] - 1) / 8);
    const begun = eights.get(number) ?? { start: counts[0], start_s };
    eights.set(number, { ...begun, end: counts[1], end_s, name: text.counts([begun.start, counts[1]]) });
  }
  return [...eights.values()];
}
