import { useState } from "preact/hooks";
import { CRITERIA, type Criterion } from "../../payload";
import { text } from "../../text";
import { rateWords } from "../../text/rate";
import { type Api, call } from "../api";
import { type Load, useLoad } from "../load";
import { Card, Form, Loaded, Table } from "../ui";
import type { Scheme } from "./Marking";

const said = rateWords.fit;

/** As the studio calls it, if it still has it. */
export function criterionName(scheme: Scheme, key: string): string {
  return scheme.criteria.find((each) => each.key === key)?.name ?? text.criteria[key as Criterion]?.name ?? key;
}

export function Fit({ scheme, scorer }: { scheme: Scheme; scorer: Load<Api["StudioScorer"]> }) {
  const readiness = useLoad(() => call("GET /api/rating/readiness"));
  // Counted, to clear what the button last said.
  const [undos, setUndos] = useState(0);
  const fitting = scorer.value?.fitting;

  async function fit() {
    const outcome = await call("POST /api/scorer/fit");
    scorer.again();
    readiness.again();
    return outcome.accepted ? said.rescoring : outcome.reason;
  }

  async function undo() {
    await call("DELETE /api/scorer/fit");
    scorer.again();
    setUndos(undos + 1);
  }

  return (
    <Card title={said.title} hint={said.hint}>
      <Loaded load={readiness}>{(value) => <Needs scheme={scheme} readiness={value} />}</Loaded>
      <Form key={undos} label={said.action} action={fit} />
      <Loaded load={scorer}>
        {() => (
          <div class="stack" role="status">
            <h3>{fitting ? said.inUse : said.standard}</h3>
            {fitting && <p>{fitting.reason}</p>}
          </div>
        )}
      </Loaded>
      {fitting && <HeldOut scheme={scheme} fitting={fitting} />}
      {fitting && <Form secondary label={said.undo} action={undo} />}
    </Card>
  );
}

function Needs({ scheme, readiness }: { scheme: Scheme; readiness: Api["FitReadiness"] }) {
  const { usable, takes_needed, ready_criteria } = readiness;
  const unready = CRITERIA.filter((each) => !ready_criteria.includes(each)).map((each) => criterionName(scheme, each));
  const reasons = Object.entries(said.reasons).flatMap(([reason, say]) => {
    const count = readiness[reason as keyof typeof said.reasons];
    return count ? [say(count)] : [];
  });
  return (
    <>
      <progress aria-label={said.progress} value={usable} max={usable + takes_needed} />
      <p>
        {said.usable(readiness)} <strong>{said.needs(readiness)}</strong>
      </p>
      {readiness.newest_only && <p class="quiet">{said.newestOnly}</p>}
      {!takes_needed && ready_criteria.length > 0 && unready.length > 0 && <p class="quiet">{said.unready(unready)}</p>}
      {reasons.length > 0 && (
        <div class="rate-reasons">
          <strong>{said.unusable}</strong>
          <ul>
            {reasons.map((reason) => (
              <li key={reason}>{reason}</li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

function HeldOut({ scheme, fitting }: { scheme: Scheme; fitting: Api["Fitting"] }) {
  return (
    <>
      <p class="quiet">{said.heldOut}</p>
      <Table label={said.heldOut} columns={said.columns}>
        {fitting.agreements.map(({ criterion, standard, fitted }) => (
          <tr key={criterion}>
            <th scope="row">{criterion ? criterionName(scheme, criterion) : said.together}</th>
            <td>{said.points(standard)}</td>
            <td>{said.points(fitted)}</td>
          </tr>
        ))}
      </Table>
    </>
  );
}
