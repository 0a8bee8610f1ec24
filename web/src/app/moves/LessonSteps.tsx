import { useEffect, useRef } from "preact/hooks";
import { moveWords } from "../../text/moves";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Loaded, Page } from "../ui";
import { Steps } from "./Steps";
import { whileUpdating } from "./updating";

const words = moveWords.steps;

/** `from_count` is where it opens. */
export function LessonSteps({ lesson_id, from_count }: { lesson_id: string; from_count: number }) {
  const me = useMe();
  const load = useLoad(() =>
    Promise.all([
      call("GET /api/lessons/{lesson_id}", { lesson_id }),
      call("GET /api/lessons/{lesson_id}/key-poses", { lesson_id }),
    ]),
  );
  const found = useLoad(() => call("GET /api/lessons/{lesson_id}/moves", { lesson_id }), whileUpdating);
  const back = me.dances ? `#/lessons/${lesson_id}` : "#/moves";
  return (
    <Loaded load={load}>
      {([lesson, { poses }]) => {
        const mark = (name: string, from: number, to: number) =>
          call("POST /api/lessons/{lesson_id}/move-examples", {
            lesson_id,
            version: lesson.version,
            name,
            ...(lesson.counts
              ? { counts: { first_count: from, last_count: to } }
              : { span: { start_s: from, end_s: to } }),
          });
        const [video] = lesson.videos;
        return (
          <Page title={words.title} lead={words.lead} back={{ href: back, label: lesson.title }}>
            <Steps
              poses={poses}
              found={found}
              first={poses.findIndex((pose) => (pose.count ?? 0) >= from_count)}
              cues={lesson.markings?.cues}
              marking={{ mark, byCounts: Boolean(lesson.counts), hint: moveWords.mark.lessonHint }}
              beside={video && ((pose) => <Still lesson_id={lesson_id} video={video} time_s={pose.time_s} />)}
            />
          </Page>
        );
      }}
    </Loaded>
  );
}

function Still({ lesson_id, video, time_s }: { lesson_id: string; video: Api["LessonVideo"]; time_s: number }) {
  const element = useRef<HTMLVideoElement>(null);
  useEffect(() => {
    if (element.current) element.current.currentTime = Math.max(0, time_s - video.start_s);
  }, [time_s]);
  const src = `/api/lessons/${lesson_id}/video?viewpoint=${video.viewpoint}`;
  return <video ref={element} src={src} aria-label={words.video} preload="auto" muted playsInline />;
}
