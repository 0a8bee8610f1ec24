/** Importing a roster. The service keeps nothing between previews, so each one sends the file and every answer. */

import { useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import { type Api, base64Of, call, explain } from "../api";
import { useLoad } from "../load";
import { Card, Choice, Field, Form, Loaded, Warning } from "../ui";
import { type Answers, PlannedRows } from "./PlannedRows";

const say = studioWords.roster;
const MAX_BYTES = 3_000_000;
type Plan = Api["RosterPlan"];
type Correcting = { plan: Plan; answers: Answers; answer: (answers: Answers) => void };

export function Import() {
  const [content, setContent] = useState("");
  const [failure, setFailure] = useState("");
  const [done, setDone] = useState<Plan>();

  async function choose(file?: File) {
    setContent("");
    setFailure(!file ? "" : file.size > MAX_BYTES ? say.tooLarge : file.size ? "" : say.empty);
    if (file?.size && file.size <= MAX_BYTES)
      await base64Of(file).then(setContent, (error) => setFailure(explain(error)));
  }

  if (done) {
    return (
      <Card title={say.done}>
        <p role="status">{say.added(done)}</p>
        <div class="buttons">
          {Object.entries(say.next).map(([tab, label]) => (
            <a key={tab} class="button" href={`#/members/${tab}`}>
              {label}
            </a>
          ))}
          <button type="button" class="button" onClick={() => setDone(undefined)}>
            {say.another}
          </button>
        </div>
      </Card>
    );
  }
  return (
    <>
      <Card title={say.title} hint={say.hint}>
        <Field
          label={say.file}
          hint={`${say.fileHint} ${say.kept}`}
          type="file"
          accept=".csv,.tsv,.txt,.xlsx"
          // Or choosing the same file again, after correcting it, would do nothing.
          onClick={(event) => {
            event.currentTarget.value = "";
            choose();
          }}
          onChange={(event) => choose(event.currentTarget.files?.[0])}
        />
        <Warning>{failure}</Warning>
      </Card>
      {content && (
        <Preview
          content={content}
          onDone={(plan) => {
            setDone(plan);
            choose();
          }}
        />
      )}
    </>
  );
}

function Preview({ content, onDone }: { content: string; onDone: (plan: Plan) => void }) {
  const [answers, setAnswers] = useState<Answers>({});
  const load = useLoad(async () => ({
    answers,
    plan: await call("POST /api/roster/preview", { content, ...answers }),
  }));

  function answer(next: Answers) {
    setAnswers(next);
    load.again();
  }

  return (
    <Loaded load={load}>
      {({ plan, answers: planned }) => (
        <>
          <Columns plan={plan} answers={answers} answer={answer} />
          <DateQuestion plan={plan} answers={answers} answer={answer} />
          <Card title={say.rows} hint={say.summary(plan)}>
            {plan.problems.map((problem) => (
              <Warning key={problem}>{problem}</Warning>
            ))}
            {!plan.problems.length && planned === answers && (
              <Form
                label={say.action}
                action={() => call("POST /api/roster/import", { content, ...answers }).then(onDone)}
              />
            )}
            {plan.rows.length > 0 && <PlannedRows rows={plan.rows} answers={answers} answer={answer} />}
          </Card>
        </>
      )}
    </Loaded>
  );
}

function Columns({ plan, answers, answer }: Correcting) {
  const columns = answers.columns ?? plan.headings.map((heading) => heading.column ?? "ignored");
  return (
    <Card title={say.columnsTitle} hint={say.columnsHint}>
      {plan.sheets.length > 1 && (
        <div>
          <Choice
            label={say.sheet}
            value={answers.sheet ?? plan.sheet}
            options={plan.sheets.map((sheet) => [sheet, sheet])}
            onChange={(event) => answer({ sheet: event.currentTarget.value })}
          />
          <small>{say.sheetHint}</small>
        </div>
      )}
      <div class="studio-columns">
        {plan.headings.map((heading, at) => (
          <div key={at}>
            <Choice
              label={say.heading(heading, at)}
              value={columns[at]}
              options={Object.entries(say.columns)}
              onChange={({ currentTarget: { value } }) =>
                answer({
                  ...answers,
                  columns: columns.map((each, other) => (other === at ? (value as typeof each) : each)),
                })
              }
            />
            <small>{heading.example}</small>
          </div>
        ))}
      </div>
      <Field
        type="checkbox"
        label={say.noHeader}
        checked={answers.no_header ?? false}
        onChange={(event) => answer({ ...answers, no_header: event.currentTarget.checked })}
      />
    </Card>
  );
}

function DateQuestion({ plan: { date_question: question }, answers, answer }: Correcting) {
  if (!question) return null;
  return (
    <Card title={say.dates} hint={say.dateQuestion(question)}>
      <div class="pills">
        {question.readings.map((reading) => (
          <button
            key={reading.order}
            type="button"
            aria-pressed={reading.order === answers.date_order}
            onClick={() => answer({ ...answers, date_order: reading.order ?? undefined })}
          >
            {say.reads(reading)}
          </button>
        ))}
      </div>
    </Card>
  );
}
