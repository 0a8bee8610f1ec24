import type { Payload } from "../../payload";
import { text } from "../../text";
import { words } from "../../text/app";
import { moveOn } from "../address";
import { type Api, call } from "../api";
import { onDemand, useLoad } from "../load";
import { useMe } from "../me";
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
        const lesson = `#/lessons/${take.lesson_id}${isMine ? "" : `/${take.dancer_id}`}`;
        const discard = () => call("DELETE /api/takes/{take_id}", { take_id }).then(() => moveOn(lesson));
        return (
          <Page
            title={isMine ? text.title : words.take.title}
            lead={words.list(words.moment(take.started_at), words.takes.describe(take))}
            back={{ href: lesson, label: words.take.back }}
          >
            {take.partial && <Warning>{words.take.partial}</Warning>}
            {take.review ? (
              <Review key={take.partial} take={take} isMine={isMine} />
            ) : isAwaited(take) ? (
              <Card>
                <Waiting>{take.source === "phone" ? words.take.tracking : words.take.scoring}</Waiting>
              </Card>
            ) : (
              <Card>
                <Warning>{take.failure || words.take.unfinished}</Warning>
                {take.lesson_id && <Form secondary label={words.take.discard} action={discard} />}
              </Card>
            )}
          </Page>
        );
      }}
    </Loaded>
  );
}

function Review({ take, isMine }: { take: Take; isMine: boolean }) {
  const load = useLoad(async () => {
    const [{ ReviewScreen }, { payload }] = await Promise.all([
      onDemand(import("../../review/ReviewScreen")),
      call("GET /api/takes/{take_id}/replay", { take_id: take.take_id }),
    ]);
    return { ReviewScreen, payload: payload as unknown as Payload };
  });
  return (
    <Loaded load={load}>
      {({ ReviewScreen, payload }) => (
        <>
          <div class="about-take">
            <strong>{words.list(payload.teacher_name, payload.student_name)}</strong>
            {isMine && take.source === "rig" && (
              <a class="button" href={`#/dance/${take.lesson_id}`}>
                {words.take.again}
              </a>
            )}
          </div>
          <ReviewScreen payload={payload} />
        </>
      )}
    </Loaded>
  );
}
