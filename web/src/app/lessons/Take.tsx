import "./Take.css";
import { CRITERIA, type Payload, type Scores } from "../../payload";
import { text } from "../../text";
import { words } from "../../text/app";
import { moveWords } from "../../text/moves";
import { queueWords } from "../../text/queue";
import { reviewWords } from "../../text/review";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import { onDemand, useLoad } from "../load";
import { useMe } from "../me";
import { ReviewByMove, type ReviewedMove } from "../moves/ByMove";
import { usePlace } from "../place";
import { Card, Form, Loaded, Page, Waiting, Warning } from "../ui";

type Take = Api["Take"];

const isAwaited = (take: Take) => take.state === "capturing" || (take.state === "recorded" && take.lesson_id !== "");

export function TakePage({ take_id }: { take_id: string }) {
  const me = useMe();
  const load = useLoad(
    () => call("GET /api/takes/{take_id}", { take_id }),
    (take) => (isAwaited(take) ? 0.5 : (take.state === "open" || take.partial) && 3),
  );
  return (
    <Loaded load={load}>
      {(take) => {
        const isMine = take.dancer_id === me.member_id;
        const isFree = !take.lesson_id;
        const from = `#/${isFree ? "moves/practice" : `lessons/${take.lesson_id}`}${isMine ? "" : `/${take.dancer_id}`}`;
        const discard = () => call("DELETE /api/takes/{take_id}", { take_id }).then(() => moveOn(from));
        return (
          <Page
            title={isFree ? moveWords.practice.title : isMine ? text.title : words.take.title}
            lead={words.list(words.moment(take.started_at), words.takes.describe(take))}
            back={{ href: from, label: isFree ? moveWords.practice.back : words.take.back }}
          >
            {take.partial && <Warning>{words.take.partial}</Warning>}
            {take.review ? (
              <Review key={take.partial} take={take} onChange={load.again} />
            ) : isFree && take.state === "recorded" ? (
              <>
                <FreeTake key={take.partial} take_id={take_id} />
                <Form
                  secondary
                  label={words.take.discard}
                  action={async () => confirm(moveWords.practice.confirm) && discard()}
                />
              </>
            ) : isAwaited(take) ? (
              <Card>
                {take.source === "phone" ? <Tracking take_id={take_id} /> : <Waiting>{words.take.scoring}</Waiting>}
              </Card>
            ) : (
              <Card>
                <Warning>{take.failure || words.take.unfinished}</Warning>
                <Form secondary label={words.take.discard} action={discard} />
              </Card>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function FreeTake({ take_id }: { take_id: string }) {
  const load = useLoad(() => onDemand(import("../moves/TakeSteps")));
  return <Loaded load={load}>{({ TakeSteps }) => <TakeSteps take_id={take_id} />}</Loaded>;
}

function Tracking({ take_id }: { take_id: string }) {
  const place = usePlace(() => call("GET /api/takes/{take_id}/place", { take_id }));
  return <Waiting>{place ? `${queueWords.place(place)} ${queueWords.waiting}` : words.take.tracking}</Waiting>;
}

async function loadReview({ take_id }: Take) {
  const [{ ReviewScreen }, { TeacherNotes }, { payload }] = await Promise.all([
    onDemand(import("../../review/ReviewScreen")),
    onDemand(import("../classes/TeacherNotes")),
    call("GET /api/takes/{take_id}/replay", { take_id }),
    onDemand(import("../avatar/wardrobe")).then(({ wearStudioAvatar }) => wearStudioAvatar()),
  ]);
  return { ReviewScreen, TeacherNotes, payload: payload as unknown as Payload & { moves: ReviewedMove[] } };
}

function Review({ take, onChange }: { take: Take; onChange: () => void }) {
  const me = useMe();
  const load = useLoad(() => loadReview(take));
  const isMine = take.dancer_id === me.member_id;
  const isAtHome = isMine || me.children.some((child) => child.member_id === take.dancer_id);
  const record = `#/record/${take.lesson_id}${isMine ? "" : `/${take.dancer_id}`}`;
  return (
    <Loaded load={load}>
      {({ ReviewScreen, TeacherNotes, payload }) => (
        <>
          <div class="about-take">
            <strong>{words.list(payload.teacher_name, payload.student_name)}</strong>
            {isAtHome && (
              <a class="button" href={isMine && take.source === "rig" ? `#/dance/${take.lesson_id}` : record}>
                {words.take.again}
              </a>
            )}
          </div>
          <ReviewScreen
            payload={payload}
            teacherScores={teacherScoresOf(take)}
            dancerName={isMine ? undefined : payload.student_name}
            practise={isAtHome && payload.weakest_counts && <Practise take={take} counts={payload.weakest_counts} />}
            notes={(count, onShowCount) => (
              <>
                <ReviewByMove
                  moves={payload.moves}
                  findings={payload.review.findings}
                  lesson_id={isAtHome ? take.lesson_id : undefined}
                />
                <TeacherNotes {...{ take, count, onShowCount, onChange }} />
              </>
            )}
          />
          <a class="button" href={`#/moves/take/${take.take_id}`}>
            {moveWords.found.inTake}
          </a>
        </>
      )}
    </Loaded>
  );
}

function teacherScoresOf({ teacher_score, scores }: Take) {
  if (!teacher_score) return undefined;
  const all = Object.fromEntries(CRITERIA.map((criterion) => [criterion, scores[criterion] ?? null])) as Scores;
  return { overall: teacher_score.overall, scores: all };
}

function Practise({ take, counts }: { take: Take; counts: [number, number] }) {
  return (
    <p class="takes-practise">
      <a class="button primary" href={`#/dance/${take.lesson_id}/${counts.join("-")}/50`}>
        {reviewWords.practise}
      </a>
      <span class="quiet">{reviewWords.practiseDetail(text.counts(counts))}</span>
    </p>
  );
}
