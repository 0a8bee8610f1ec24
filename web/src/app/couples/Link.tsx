import { coupleWords as words } from "../../text/couples";
import { call } from "../api";
import { useLoad } from "../load";

/** Only for a dancer who has been recorded with a partner. */
export function CouplesLink({ dancer_id }: { dancer_id: string }) {
  const { value } = useLoad(() => call("GET /api/couples", { dancer_id }));
  return value?.couples.length ? (
    <a class="button" href="#/couples">
      {words.link}
    </a>
  ) : null;
}
