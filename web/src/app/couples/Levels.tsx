import { useState } from "preact/hooks";
import { coupleWords } from "../../text/couples";
import { groupWords } from "../../text/group";
import { type Api, call } from "../api";
import { Card, type Entries, Field, Form, Table, Tag, Waiting } from "../ui";
import type { LevelsReport } from "./payload";

const words = coupleWords.training;
const { percent } = groupWords;
const FEATURES_SHOWN = 8;

type Props = { levels: Api["SequenceLevels"]; needed: number; onChange: () => void };

export function Levels({ levels, needed, onChange }: Props) {
  const sequence = levels.sequence ?? "basics";
  const report = levels.report as unknown as LevelsReport | null;
  const [isTraining, setTraining] = useState(false);

  async function train({ ticked }: Entries) {
    setTraining(true);
    try {
      await call("POST /api/couple-levels", { sequence, two_levels: ticked("two") });
      onChange();
    } finally {
      setTraining(false);
    }
  }

  async function remove() {
    await call("DELETE /api/couple-levels", { sequence });
    onChange();
  }

  return (
    <Card title={words.title(sequence)} hint={words.hint(needed)}>
      <ul class="couple-counts">
        {Object.values(coupleWords.levels).map((name, index) => (
          <li key={name} class={(levels.labelled_couples[index] ?? 0) >= needed ? "middle" : undefined}>
            <strong>{levels.labelled_couples[index]}</strong> {name}
          </li>
        ))}
      </ul>
      <div role="status" class="couple-verdict">
        {isTraining ? (
          <Waiting>{words.working}</Waiting>
        ) : report ? (
          <>
            <p>{report.text}</p>
            <small>{words.trained(levels.trained_at)}</small>
            {levels.outdated && <Tag>{words.outdated}</Tag>}
          </>
        ) : (
          <p class="quiet">{words.none}</p>
        )}
      </div>
      <Form secondary label={report ? words.again : words.train} action={train}>
        <Field label={words.twoLevels} name="two" type="checkbox" defaultChecked={levels.two_levels} />
      </Form>
      {report?.used && <Importance report={report} />}
      {report && report.methods.length > 0 && <Results report={report} />}
      {report && <Form secondary label={words.remove} action={remove} />}
    </Card>
  );
}

function Importance({ report }: { report: LevelsReport }) {
  const telling = report.importance.filter((each) => each.importance > 0).slice(0, FEATURES_SHOWN);
  const most = telling[0]?.importance ?? 1;
  return (
    <div>
      <h3>{words.importance}</h3>
      <p class="quiet">{telling.length ? words.importanceHint : words.noImportance}</p>
      <ol class="couple-importance" aria-label={words.importance}>
        {telling.map(({ feature, label, importance }) => (
          <li key={feature} style={{ "--share": percent(importance / most) }}>
            {label} <strong>{(100 * importance).toFixed(1)}</strong>
          </li>
        ))}
      </ol>
    </div>
  );
}

function Results({ report: { methods, levels, confusion } }: { report: LevelsReport }) {
  return (
    <details>
      <summary>{words.results}</summary>
      <Table label={words.results} columns={words.columns}>
        {methods.map(({ method, couples_right, eights_right }) => (
          <tr key={method}>
            <th scope="row">{words.methods[method]}</th>
            <td>{percent(couples_right)}</td>
            <td>{percent(eights_right)}</td>
          </tr>
        ))}
      </Table>
      <Table label={words.confusion} columns={[words.yours, ...levels.map(words.taken)]}>
        {levels.map((level, index) => (
          <tr key={level}>
            <th scope="row">{coupleWords.levels[level]}</th>
            {confusion[index]?.map((count, answer) => (
              <td key={answer}>{count}</td>
            ))}
          </tr>
        ))}
      </Table>
    </details>
  );
}
