import { useState } from "preact/hooks";
import { MOSTLY_KAPPA, rateWords } from "../../text/rate";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Choice, Loaded, Table, Tag } from "../ui";
import { criterionName, Fit } from "./Fit";
import type { Scheme } from "./Marking";

const said = rateWords.agreement;

export function Agreement({ scheme }: { scheme: Scheme }) {
  const load = useLoad(() => call("GET /api/rating/agreement"));
  const scorer = useLoad(() => call("GET /api/scorer"));
  return (
    <div class="rate-reports">
      <Fit scheme={scheme} scorer={scorer} />
      <Card title={said.title} hint={said.hint}>
        <Loaded load={load}>
          {(report) => <Teachers scheme={scheme} report={report} isFitted={!!scorer.value?.fitting} />}
        </Loaded>
      </Card>
    </div>
  );
}

function Teachers({ scheme, report, isFitted }: { scheme: Scheme; report: Api["RaterAgreements"]; isFitted: boolean }) {
  const [teacher, choose] = useState(report.teachers[0]);
  if (!teacher) return <p class="quiet">{said.none}</p>;
  const order = scheme.criteria.map(({ key }) => key).reverse();
  const criteria = teacher.criteria.toSorted((a, b) => order.indexOf(b.criterion) - order.indexOf(a.criterion));
  return (
    <>
      <Choice
        label={said.teacher}
        options={report.teachers.map(({ teacher_id, name }) => [teacher_id, name])}
        value={teacher.teacher_id}
        onChange={(event) => choose(report.teachers[event.currentTarget.selectedIndex])}
      />
      <Table label={said.title} columns={said.columns}>
        {criteria.map(({ criterion, others, model }) => (
          <tr key={criterion}>
            <th scope="row">{criterionName(scheme, criterion)}</th>
            <Comparison comparison={others} fewest={report.fewest_to_tell} />
            <Comparison comparison={model} fewest={report.fewest_to_tell} />
          </tr>
        ))}
      </Table>
      <p class="quiet">{said.key}</p>
      {isFitted && <p class="quiet">{said.flattered}</p>}
    </>
  );
}

function Comparison({ comparison, fewest }: { comparison: Api["RaterComparison"] | null; fewest: number }) {
  if (!comparison) return <td class="quiet">{said.notModelled}</td>;
  const { rated, figures, lean } = comparison;
  if (!figures) {
    return (
      <td>
        {said.tooFew}
        <small>{said.soFar(rated, fewest)}</small>
      </td>
    );
  }
  return (
    <td>
      <Tag good={(figures.qwk ?? 0) >= MOSTLY_KAPPA}>{said.verdict(figures)}</Tag>
      <p>{said.gap(figures.mae, lean ?? 0)}</p>
      <small>{said.figures(rated, figures)}</small>
    </td>
  );
}
