/** What a lesson's page shows of key poses and moves. */

import { moveWords } from "../../text/moves";
import { call } from "../api";
import { useLoad } from "../load";
import { Card, Loaded } from "../ui";
import { Figures } from "./Figure";
import { whileUpdating } from "./updating";

const words = moveWords.steps;

export function LessonMoves({ lesson_id }: { lesson_id: string }) {
  const load = useLoad(() => call("GET /api/lessons/{lesson_id}/key-poses", { lesson_id }));
  const found = useLoad(() => call("GET /api/lessons/{lesson_id}/moves", { lesson_id }), whileUpdating).value;
  const names = new Set(found?.stretches.filter((each) => each.move_id).map((each) => each.name));
  return (
    <Card title={words.title} hint={words.hint}>
      <Loaded load={load}>
        {({ poses }) => <Figures figures={poses.filter((pose) => pose.thumbnail).map((pose) => pose.figure)} />}
      </Loaded>
      {names.size > 0 && <p>{words.moves([...names])}</p>}
      <a class="button" href={`#/moves/lesson/${lesson_id}`}>
        {words.open}
      </a>
    </Card>
  );
}
