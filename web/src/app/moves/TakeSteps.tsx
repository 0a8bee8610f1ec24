import { moveWords } from "../../text/moves";
import { call } from "../api";
import { useLoad } from "../load";
import { Loaded } from "../ui";
import { Steps } from "./Steps";

export function TakeSteps({ take_id }: { take_id: string }) {
  const load = useLoad(() => call("GET /api/takes/{take_id}/key-poses", { take_id }));
  const found = useLoad(() => call("GET /api/takes/{take_id}/moves", { take_id }));
  const mark = (name: string, start_s: number, end_s: number) =>
    call("POST /api/takes/{take_id}/move-examples", { take_id, name, span: { start_s, end_s } });
  const marking = { mark, byCounts: false, hint: moveWords.mark.takeHint };
  return <Loaded load={load}>{({ poses }) => <Steps poses={poses} found={found} marking={marking} />}</Loaded>;
}
