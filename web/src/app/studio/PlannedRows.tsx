import { useState } from "preact/hooks";
import { studioWords } from "../../text/studio";
import type { Api } from "../api";
import { Row, Rows, Tag } from "../ui";

const say = studioWords.roster;
const ROWS_AT_ONCE = 50;

/** The owner's corrections to a preview. */
export interface Answers {
  sheet?: string;
  columns?: Api["RosterColumn"][];
  no_header?: boolean;
  date_order?: Api["DateOrder"];
  skipped_lines?: number[];
  confirmed_lines?: number[];
}

interface Props {
  rows: Api["RosterRow"][];
  answers: Answers;
  answer: (answers: Answers) => void;
}

/** Those with a problem come first. */
export function PlannedRows({ rows, answers, answer }: Props) {
  const [most, setMost] = useState(ROWS_AT_ONCE);
  const { skipped_lines: skipped = [], confirmed_lines: confirmed = [] } = answers;
  const wrong = rows.filter((row) => row.outcome === "problem");
  const ordered = [...wrong, ...rows.filter((row) => row.outcome !== "problem")];
  const skip = (lines: number[]) => answer({ ...answers, skipped_lines: lines });

  function planned(row: Api["RosterRow"]) {
    const { line, outcome } = row;
    const isSkipped = skipped.includes(line);
    return (
      <Row key={line} name={say.line(row)} detail={outcome === "problem" ? undefined : say.describe(row)}>
        {outcome && <Tag good={outcome !== "problem"}>{say.outcomes[outcome]}</Tag>}
        {(isSkipped || outcome !== "skipped") && (
          <button
            type="button"
            class="link"
            onClick={() => skip(isSkipped ? skipped.filter((each) => each !== line) : [...skipped, line])}
          >
            {isSkipped ? say.putBack : say.skip}
          </button>
        )}
        {row.notes.length > 0 && <p class="studio-note">{row.notes.join(" ")}</p>}
        {row.confirmable && (
          <button
            type="button"
            class="button"
            onClick={() => answer({ ...answers, confirmed_lines: [...confirmed, line] })}
          >
            {say.confirm}
          </button>
        )}
      </Row>
    );
  }

  return (
    <>
      {wrong.length > 1 && (
        <button type="button" class="button" onClick={() => skip([...skipped, ...wrong.map((row) => row.line)])}>
          {say.skipAll}
        </button>
      )}
      <div class="studio-list">
        <Rows empty="">{ordered.slice(0, most).map(planned)}</Rows>
      </div>
      {most < rows.length && (
        <button type="button" class="button" onClick={() => setMost(4 * most)}>
          {studioWords.more}
        </button>
      )}
    </>
  );
}
