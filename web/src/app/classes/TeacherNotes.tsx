import { useId, useState } from "preact/hooks";
import { CRITERIA, type Review } from "../../payload";
import { words } from "../../text/app";
import { classWords } from "../../text/classes";
import { type Api, call, download } from "../api";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, type Entries, Field, Form, Loaded } from "../ui";
import { criterionName, SaveButton, Score, useScoreText } from "./pieces";

const { notes: said } = classWords;
const SCORE = { type: "number", min: 1, max: 10, step: 0.1, inputMode: "decimal" } as const;

interface Props {
  take: Api["Take"];
  /** The count at which the replay stands, for a new comment. */
  count: number | null;
  onShowCount: (count: number) => void;
  /** The take's score or its comments have changed. */
  onChange: () => void;
}

/** The teacher's own score and comments, and the take's downloads. */
export function TeacherNotes({ take, count, onShowCount, onChange }: Props) {
  const me = useMe();
  const { take_id } = take;
  const load = useLoad(async () => {
    const notes = await call("GET /api/takes/{take_id}/notes", { take_id });
    // If this is lost, the comments only stay new a little longer.
    if (notes.unread) call("POST /api/takes/{take_id}/notes/read", { take_id }).catch(() => {});
    return notes;
  });
  const changed = () => {
    load.again();
    onChange();
  };
  const add = (fields: Written) => call("POST /api/takes/{take_id}/comments", { take_id, ...fields }).then(changed);
  return (
    <div class="classes-notes">
      <Loaded load={load}>
        {({ comments, scorer_name }) =>
          (me.teaches || comments.length > 0 || take.teacher_score) && (
            <Card title={me.teaches ? said.staffTitle : said.title} hint={me.teaches ? said.staffHint : undefined}>
              {take.teacher_score && <GivenScore take={take} name={scorer_name || said.aTeacher} />}
              {comments.length > 0 && (
                <ul class="rows">
                  {comments.map((comment) => (
                    <Comment key={comment.comment_id} comment={comment} onShowCount={onShowCount} onChange={changed} />
                  ))}
                </ul>
              )}
              {me.teaches && <CommentForm label={said.add} count={count} save={add} />}
              {me.teaches && take.review && <ScoreForm take={take} onChange={changed} />}
            </Card>
          )
        }
      </Loaded>
      <Card title={said.downloads} hint={said.downloadsHint}>
        <div class="buttons">
          {(["bvh", "trc", "npz"] as const).map((format) => (
            <SaveButton
              key={format}
              label={said.formats[format]}
              name={`take-${take.started_at?.slice(0, 19).replace("T", "-").replaceAll(":", "")}.${format}`}
              file={() => download("GET /api/takes/{take_id}/export", { take_id, format })}
            />
          ))}
        </div>
      </Card>
    </div>
  );
}

function GivenScore({ take, name }: { take: Api["Take"]; name: string }) {
  const told = useScoreText();
  const criteria = Object.entries(take.teacher_score?.scores ?? {});
  return (
    <div class="classes-own">
      <Score value={take.overall} />
      <p>
        <strong>{said.scoreOf(name)}</strong>
        <small>
          {words.list(...criteria.map(([criterion, score]) => `${criterionName(criterion)} ${told(score)}`))}
        </small>
        <small>{said.inPlaceOf(told((take.review as unknown as Review | null)?.overall ?? null))}</small>
      </p>
    </div>
  );
}

function Comment({ comment, onShowCount, onChange }: { comment: Api["Comment"] } & Omit<Props, "take" | "count">) {
  const me = useMe();
  const [isEditing, setEditing] = useState(false);
  const { comment_id, count, text } = comment;
  const isMine = comment.teacher_id === me.member_id;
  const save = (fields: Written) =>
    call("PUT /api/comments/{comment_id}", { comment_id, ...fields })
      .then(onChange)
      .then(() => setEditing(false));
  const remove = async () =>
    confirm(said.confirm) && call("DELETE /api/comments/{comment_id}", { comment_id }).then(onChange);
  const body = (
    <>
      <span class="tag good">{said.at(count)}</span>
      <span>
        {text}
        <small>{words.list(comment.teacher_name || said.aTeacher, words.day(comment.written_at))}</small>
      </span>
    </>
  );
  return (
    <li class="classes-comment">
      {isEditing ? (
        <CommentForm label={said.save} count={count} text={text} save={save} />
      ) : count ? (
        <button type="button" class="classes-words" title={said.show(count)} onClick={() => onShowCount(count)}>
          {body}
        </button>
      ) : (
        <div class="classes-words">{body}</div>
      )}
      {(isMine || me.role === "owner") && (
        <div class="buttons">
          {isMine && (
            <button type="button" class="button" onClick={() => setEditing(!isEditing)}>
              {isEditing ? said.cancel : said.edit}
            </button>
          )}
          <Form secondary label={said.delete} action={remove} />
        </div>
      )}
    </li>
  );
}

type Written = { count: number; text: string };

interface CommentFormProps {
  label: string;
  count: number | null;
  text?: string;
  save: (fields: Written) => Promise<void>;
}

/** Its count follows the replay until the teacher starts to write. */
function CommentForm({ label, count, text = "", save }: CommentFormProps) {
  const id = useId();
  const [draft, setDraft] = useState<{ count: string; text: string }>();
  const shown = draft ?? { count: count && count > 0 ? `${count}` : "", text };
  const submit = () => save({ count: Number(shown.count), text: shown.text }).then(() => setDraft(undefined));
  return (
    <Form label={label} action={submit}>
      <div class="classes-writing">
        <div class="field">
          <label for={id}>{said.comment}</label>
          <textarea
            id={id}
            required
            rows={2}
            maxLength={1000}
            value={shown.text}
            onInput={(event) => setDraft({ ...shown, text: event.currentTarget.value })}
          />
        </div>
        <Field
          label={said.count}
          hint={said.countHint}
          type="number"
          required={false}
          min={1}
          max={4000}
          value={shown.count}
          onInput={(event) => setDraft({ ...shown, count: event.currentTarget.value })}
        />
      </div>
    </Form>
  );
}

function ScoreForm({ take: { take_id, teacher_score: given }, onChange }: Pick<Props, "take" | "onChange">) {
  function save({ text }: Entries) {
    const scores = Object.fromEntries(CRITERIA.filter(text).map((criterion) => [criterion, Number(text(criterion))]));
    return call("PUT /api/takes/{take_id}/teacher-score", { take_id, overall: Number(text("overall")), scores }).then(
      onChange,
    );
  }
  const withdraw = () => call("DELETE /api/takes/{take_id}/teacher-score", { take_id }).then(onChange);
  return (
    <details>
      <summary>{given ? said.change : said.give}</summary>
      <div class="stack">
        <Form clears label={said.saveScore} action={save}>
          <Field
            label={said.overall}
            name="overall"
            hint={said.criteria}
            defaultValue={`${given?.overall ?? ""}`}
            {...SCORE}
          />
          <div class="classes-criteria">
            {CRITERIA.map((each) => (
              <Field
                key={each}
                label={criterionName(each)}
                name={each}
                required={false}
                defaultValue={`${given?.scores[each] ?? ""}`}
                {...SCORE}
              />
            ))}
          </div>
        </Form>
        {given && <Form secondary label={said.withdraw} action={withdraw} />}
      </div>
    </details>
  );
}
