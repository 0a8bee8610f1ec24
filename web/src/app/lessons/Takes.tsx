import { useState } from "preact/hooks";
import { band } from "../../payload";
import { showsNumbers, usePreference } from "../../preferences";
import { text } from "../../text";
import { words } from "../../text/app";
import { moveWords } from "../../text/moves";
import { reviewWords } from "../../text/review";
import { type Api, call } from "../api";
import { useLoad } from "../load";
import { Card, Form, Loaded, Row, Rows } from "../ui";

const PAGE_SIZE = 6;

interface Props {
  dancer_id: string;
  lesson_id?: string;
  free_practice?: true;
  lessons?: Api["Lesson"][];
}

/** Of one lesson, of none, or with `lessons` of all, by title. */
export function Takes({ lessons, ...ids }: Props) {
  const fetchPage = (page_token?: string) => call("GET /api/takes", { ...ids, page_size: PAGE_SIZE, page_token });
  const load = useLoad(fetchPage);
  const [older, setOlder] = useState<Api["Takes"][]>([]);
  const [numbers] = usePreference(showsNumbers);
  const next = (older.at(-1) ?? load.value)?.next_page_token;

  function row(take: Api["Take"]) {
    const lesson = lessons?.find((each) => each.lesson_id === take.lesson_id);
    const title = lessons && !take.lesson_id ? moveWords.practice.title : lesson?.title;
    return (
      <Row
        key={take.take_id}
        href={`#/takes/${take.take_id}`}
        name={words.moment(take.started_at)}
        detail={words.list(title, words.takes.describe(take), take.teacher_score ? reviewWords.byTeacher : undefined)}
      >
        {take.overall !== null && (
          <strong class={`score ${band(take.overall)}`}>{text.grade(take.overall, numbers)}</strong>
        )}
      </Row>
    );
  }

  return (
    <Card title={words.takes.title}>
      <Loaded load={load}>
        {(first) => <Rows empty={words.takes.none}>{[first, ...older].flatMap((page) => page.takes.map(row))}</Rows>}
      </Loaded>
      {next && (
        <Form secondary label={words.takes.older} action={async () => setOlder([...older, await fetchPage(next)])} />
      )}
    </Card>
  );
}
