/** Videos that are opened from the teacher's own computer, and never uploaded. */

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { rateWords } from "../../text/rate";
import { call } from "../api";
import { useLoad } from "../load";
import { Card, Field, Loaded, Warning } from "../ui";
import { Desk, Ending, type Part, playsAtOnce, SegmentChoice } from "./Desk";
import { useKeys } from "./keys";
import type { Scheme } from "./Marking";
import { type Mark, useOutbox, withUnsent } from "./outbox";

const said = rateWords.videos;

const videoName = (file: File) => file.name.replace(/(?<=.)\.\w+$/, "").slice(0, 200);
const folded = (name: string) => name.normalize("NFKC").toLowerCase();

export function Videos({ scheme }: { scheme: Scheme }) {
  const [files, setFiles] = useState<File[]>([]);
  const names = files.map((file) => folded(videoName(file)));
  const twice = files.find((_, index) => names.indexOf(names[index] ?? "") < index);
  if (!files.length || twice) {
    return (
      <Card title={said.title} hint={said.hint}>
        <Field
          label={said.choose}
          hint={scheme.videos.length ? said.listed(scheme.videos) : undefined}
          type="file"
          accept="video/*"
          multiple
          onChange={(event) => setFiles(inOrder([...(event.currentTarget.files ?? [])], scheme.videos))}
        />
        <Warning>{twice && said.twice(videoName(twice))}</Warning>
      </Card>
    );
  }
  const missing = scheme.videos.filter((name) => !names.includes(folded(name)));
  return (
    <>
      <div class="rate-filters">
        <SegmentChoice />
        <button type="button" class="button" onClick={() => setFiles([])}>
          {said.others}
        </button>
      </div>
      <Queue scheme={scheme} files={files} />
      {missing.length > 0 && <p class="quiet">{said.missing(missing)}</p>}
    </>
  );
}

/** As the studio's list has them, and the others by name. */
function inOrder(files: File[], listed: string[]): File[] {
  const places = new Map(listed.map((name, index) => [folded(name), index]));
  const place = (file: File) => places.get(folded(videoName(file))) ?? listed.length;
  return files.sort((a, b) => place(a) - place(b) || a.name.localeCompare(b.name, undefined, { numeric: true }));
}

function Queue({ scheme, files }: { scheme: Scheme; files: File[] }) {
  const [at, setAt] = useState(0);
  const [known] = useState(new Map<string, Mark[]>());
  const previous = at > 0 ? () => setAt(at - 1) : undefined;
  const file = files[at];
  if (!file) return <Ending onPrevious={previous} says={said.done} />;
  const moves = {
    place: rateWords.desk.place(at + 1, files.length),
    onPrevious: previous,
    onNext: () => setAt(at + 1),
  };
  return <VideoDesk key={at} scheme={scheme} file={file} known={known} {...moves} />;
}

interface VideoDeskProps {
  scheme: Scheme;
  file: File;
  known: Map<string, Mark[]>;
  place: string;
  onPrevious?: () => void;
  onNext: () => void;
}

function VideoDesk({ file, known, ...props }: VideoDeskProps) {
  const outbox = useOutbox();
  const video = videoName(file);
  const load = useLoad(async () => {
    const unsent = outbox.unsent;
    const marks =
      known.get(video) ?? withUnsent((await call("GET /api/rating/videos", { video })).marks, video, unsent);
    known.set(video, marks);
    return marks;
  });
  const segments = props.scheme.chapters.map(({ name, start_s, end_s }) => {
    return { name: said.chapter(name, start_s, end_s), start: start_s, end: end_s, start_s, end_s };
  });
  return (
    <Loaded load={load}>
      {(marks) => (
        <Desk
          {...props}
          subject={{ video }}
          title={video}
          marks={marks}
          segments={segments}
          noSegments={said.noSegments}
        >
          {(part) => <Looping file={file} part={part} />}
        </Desk>
      )}
    </Loaded>
  );
}

function Looping({ file, part }: { file: File; part?: Part }) {
  const element = useRef<HTMLVideoElement>(null);
  const [isUnplayable, setUnplayable] = useState(false);
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  const rewind = () => {
    if (element.current) element.current.currentTime = part?.start_s ?? 0;
  };
  useEffect(rewind, [part?.start, part?.end]);
  useKeys({ " ": () => (element.current?.paused ? element.current.play().catch(() => {}) : element.current?.pause()) });
  if (isUnplayable) return <Warning>{said.unplayable}</Warning>;
  return (
    // biome-ignore lint/a11y/useMediaCaption: a teacher's own video has none
    <video
      ref={element}
      class="rate-video"
      src={url}
      aria-label={file.name}
      controls
      playsInline
      autoPlay={playsAtOnce()}
      onTimeUpdate={({ currentTarget }) => part && currentTarget.currentTime >= part.end_s && rewind()}
      onError={() => setUnplayable(true)}
    />
  );
}
