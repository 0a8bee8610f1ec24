import { useRef, useState } from "preact/hooks";
import type { Video } from "../../group/Footage";
import { GroupReplay, useGroupPlayer } from "../../group/GroupReplay";
import type { Eight, GroupReplay as Replay, Synchrony } from "../../group/payload";
import { text } from "../../text";
import { togetherWords } from "../../text/together";
import { type Api, call, explain } from "../api";
import { useLoad } from "../load";
import { useKeys } from "../rate/keys";
import { Card, Loaded, Warning } from "../ui";
import { Fit } from "./Fit";
import { loadReplay, type RehearsalProps } from "./shared";

const words = togetherWords.rate;
// The five words, spread over the service's scale of 1 to 10.
const POINTS_A_STEP = 9 / (words.scale.length - 1);

type Rated = Api["CountsRating"];

export function Rating({ rehearsal: { rehearsal_id } }: RehearsalProps) {
  const load = useLoad(() =>
    Promise.all([loadReplay(rehearsal_id), call("GET /api/rehearsals/{rehearsal_id}/ratings", { rehearsal_id })]),
  );
  return (
    <Loaded load={load}>
      {([{ payload, video }, { ratings }]) => {
        const { synchrony, replay } = payload;
        const eights = synchrony.segments.filter((each) => each.similarity !== null && each.counts[0] >= 1);
        return replay && eights.length ? (
          <Desk {...{ rehearsal_id, synchrony, replay, video, eights }} saved={ratings} />
        ) : (
          <Card>{words.nothing}</Card>
        );
      }}
    </Loaded>
  );
}

interface Props {
  rehearsal_id: string;
  synchrony: Synchrony;
  replay: Replay;
  video?: Video;
  eights: Eight[];
  saved: Rated[];
}

function Desk({ rehearsal_id, synchrony, replay, video, eights, saved }: Props) {
  const player = useGroupPlayer(replay);
  const { ratings, save, failure } = useRatings(rehearsal_id, saved);
  const stepOf = ({ counts }: Eight) => {
    const found = ratings.find((each) => each.first_count === counts[0]);
    return found ? Math.round((found.rating - 1) / POINTS_A_STEP) : -1;
  };
  const [eight, setEight] = useState(() => {
    const first = (eights.find((each) => stepOf(each) < 0) ?? eights[0]) as Eight;
    player.seek(first.start_s);
    player.moment = first;
    return first;
  });
  const others = ratings.filter((each) => each.first_count !== eight.counts[0]);

  function watch(next: Eight) {
    setEight(next);
    player.repeat(next);
  }

  function rate(step: number) {
    save([...others, { first_count: eight.counts[0], rating: 1 + step * POINTS_A_STEP }]);
    const next = eights[eights.indexOf(eight) + 1];
    if (next) watch(next);
    else player.pause();
  }

  useKeys({
    " ": () => (player.playing ? player.pause() : player.play()),
    ...Object.fromEntries(words.scale.map((_, step) => [step + 1, () => rate(step)])),
  });

  return (
    <div class="together-split">
      <GroupReplay
        {...{ player, video }}
        names={synchrony.dancers.map((each) => each.name)}
        leader={synchrony.leader}
        segments={synchrony.segments}
      />
      <Card title={words.question(eight.counts)} hint={words.hint}>
        <fieldset class="together-scale" aria-label={words.question(eight.counts)}>
          {words.scale.map((name, step) => (
            <button key={name} type="button" aria-pressed={step === stepOf(eight)} onClick={() => rate(step)}>
              <strong>{step + 1}</strong> {name}
            </button>
          ))}
        </fieldset>
        {failure && (
          <Warning>
            {failure}{" "}
            <button type="button" class="link" onClick={() => save(ratings)}>
              {words.again}
            </button>
          </Warning>
        )}
        <fieldset class="together-eights" aria-label={words.eights}>
          {eights.map((each) => (
            <button
              key={each.start_s}
              type="button"
              class={stepOf(each) < 0 ? undefined : "middle"}
              aria-current={each === eight}
              aria-label={words.eight(each.counts, words.scale[stepOf(each)])}
              onClick={() => watch(each)}
            >
              {text.countRange(each.counts)}
              <small>{words.scale[stepOf(each)] ?? "–"}</small>
            </button>
          ))}
        </fieldset>
        <p role="status">{words.done(eights.filter((each) => stepOf(each) >= 0).length, eights.length)}</p>
        {stepOf(eight) >= 0 && (
          <button type="button" class="button" onClick={() => save(others)}>
            {words.clear}
          </button>
        )}
      </Card>
      <Fit />
    </div>
  );
}

/** Each save replaces them all, so they are sent one after another. */
function useRatings(rehearsal_id: string, saved: Rated[]) {
  const [ratings, setRatings] = useState(saved);
  const [failure, setFailure] = useState("");
  const sending = useRef(Promise.resolve());

  function save(ratings: Rated[]) {
    setRatings(ratings);
    sending.current = sending.current
      .then(() => call("PUT /api/rehearsals/{rehearsal_id}/ratings", { rehearsal_id, ratings }))
      .then(() => "", explain)
      .then(setFailure);
  }

  return { ratings, save, failure };
}
