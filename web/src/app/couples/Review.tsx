import "../../review/review.css";
import "../../group/group.css";
import { useRef } from "preact/hooks";
import { GroupReplay, useGroupPlayer } from "../../group/GroupReplay";
import type { GroupReplay as Replay } from "../../group/payload";
import type { Span } from "../../payload";
import { contains } from "../../replay/player";
import { Moments } from "../../review/Moments";
import { text } from "../../text";
import { coupleWords } from "../../text/couples";
import { type Api, call } from "../api";
import { wearStudioAvatar } from "../avatar/wardrobe";
import { useLoad } from "../load";
import { useMe } from "../me";
import { Card, Loaded, Page, Waiting } from "../ui";
import { Eights } from "./Eights";
import { Label } from "./Label";
import type { CoupleFinding, CoupleResult } from "./payload";
import { Opening, Steps } from "./Summary";

const words = coupleWords.review;

export function CouplePage({ rehearsal_id }: { rehearsal_id: string }) {
  const { teaches } = useMe();
  const load = useLoad(async () => {
    const { couple, result } = await call("GET /api/couples/{rehearsal_id}", { rehearsal_id });
    return { couple: couple as Api["Couple"], result: result as unknown as CoupleResult };
  });
  const figures = useLoad(async () => {
    const [reply] = await Promise.all([
      call("GET /api/couples/{rehearsal_id}/replay", { rehearsal_id }),
      wearStudioAvatar(),
    ]);
    return reply.payload as unknown as { replay: Replay | null };
  });
  const known = load.value?.couple;
  return (
    <Page
      title={known ? coupleWords.namesOf(known) : coupleWords.title}
      lead={known && coupleWords.describe(known)}
      back={{ href: "#/couples", label: coupleWords.title }}
    >
      {teaches && (
        <nav aria-label={coupleWords.title}>
          <a href={`#/together/${rehearsal_id}`}>{words.rehearsal}</a>
          <a href={`#/together/${rehearsal_id}/settings`}>{words.settings}</a>
        </nav>
      )}
      {!load.value && !load.failure ? (
        <Waiting>{words.working}</Waiting>
      ) : (
        <Loaded load={load}>
          {({ couple, result }) => (
            <div class="review">
              {result.not_scored ? (
                <section class="card fix">
                  <h2 class="eyebrow">{words.unscored}</h2>
                  <p class="headline">{result.not_scored}</p>
                </section>
              ) : (
                <Loaded load={figures}>{({ replay }) => replay && <Played {...{ couple, result, replay }} />}</Loaded>
              )}
              <div class="group-cards">
                {result.level && (
                  <section class="card group-card">
                    <h2>{words.level}</h2>
                    {result.level.level && <p class="headline">{coupleWords.levels[result.level.level]}</p>}
                    <p>{result.level.text}</p>
                  </section>
                )}
                {teaches && (
                  <Card title={coupleWords.label.title} hint={coupleWords.label.hint}>
                    <Label couple={couple} onChange={load.again} />
                  </Card>
                )}
                <section class="card">
                  <h2>{text.details.notes}</h2>
                  <ul class="notes">
                    {[...result.notes, words.meaning].map((note) => (
                      <li key={note}>{note}</li>
                    ))}
                  </ul>
                </section>
              </div>
            </div>
          )}
        </Loaded>
      )}
    </Page>
  );
}

function Played({ couple, result, replay }: { couple: Api["Couple"]; result: CoupleResult; replay: Replay }) {
  const { findings, windows } = result;
  const player = useGroupPlayer(replay);
  const replayRow = useRef<HTMLDivElement>(null);
  const names = couple.partners.map((each) => each.name);

  function watch(span: Span) {
    player.repeat(span);
    replayRow.current?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  const caption = (time_s: number) =>
    (findings.find((each) => each === player.moment) ?? findings.find((each) => contains(each, time_s)))?.text;
  const labelOf = ({ dancer }: CoupleFinding) =>
    ({ leader: names[0], follower: names[1], both: "" })[dancer] || coupleWords.roles.both;

  return (
    <>
      <div class="couple-summary">
        <Opening result={result} onWatch={watch} />
        <Steps result={result} names={names} />
      </div>
      <div class="replay-row" ref={replayRow}>
        <GroupReplay {...{ player, names, caption }} leader={0} segments={windows} marked={findings} />
        {findings.length > 0 && (
          <Moments player={player} findings={findings} onWatch={watch} labelOf={labelOf} textOf={(each) => each.text} />
        )}
      </div>
      <Eights player={player} result={result} />
    </>
  );
}
