import { clamped } from "../../group/limbs";
import { Icon } from "../../Icon";
import type { Span } from "../../payload";
import { text } from "../../text";
import { coupleWords } from "../../text/couples";
import { groupWords } from "../../text/group";
import type { CoupleResult, Step } from "./payload";

const words = coupleWords.review;
// The ends of a step's bar.
const BAR_MS = 200;

export function Opening({ result, onWatch }: { result: CoupleResult; onWatch: (span: Span) => void }) {
  const { tracking, follower_lag_ms: lag_ms, summary } = result;
  const [first] = result.findings;
  const isJudged = [...result.steps.leader, ...result.steps.follower].some((step) => step.verdict);
  return (
    <div class="opening">
      <section class="card strength">
        <h2 class="eyebrow">{words.opening}</h2>
        <div class="group-figures">
          {tracking !== null && (
            <p>
              <strong>{groupWords.percent(clamped(tracking))}</strong> {words.tracking}
            </p>
          )}
          {lag_ms !== null && (
            <p>
              <strong>{groupWords.ms(Math.abs(lag_ms))}</strong> {words.lag(lag_ms)}
            </p>
          )}
        </div>
        <p>{summary}</p>
      </section>
      <section class="card fix">
        <h2 class="eyebrow">{words.fix}</h2>
        <p class="headline">{first?.text ?? (isJudged ? words.noFix : words.unjudged)}</p>
        {first && (
          <p>
            <button type="button" class="review-watch" onClick={() => onWatch(first)}>
              <Icon name="play" /> {groupWords.spotlights.watch(first.counts)}
            </button>
          </p>
        )}
      </section>
    </div>
  );
}

export function Steps({ result: { steps, bpm }, names }: { result: CoupleResult; names: string[] }) {
  return (
    <section class="card group-card">
      <div>
        <h2>{words.steps}</h2>
        <p class="quiet">{words.stepsHint(bpm)}</p>
      </div>
      {(["leader", "follower"] as const).map((role, index) => (
        <div key={role}>
          <p class="couple-who">
            {names[index]} <span class="quiet">{coupleWords.roles[role]}</span>
          </p>
          <ul class="couple-steps" aria-label={coupleWords.roles[role]}>
            {steps[role].map((step) => (
              <Tile key={step.count} {...step} />
            ))}
          </ul>
        </div>
      ))}
    </section>
  );
}

function Tile({ count, verdict, lateness_ms }: Step) {
  return (
    <li class={verdict ? (verdict === "on_time" ? "middle" : "low") : undefined}>
      <small>{words.count(count)}</small>
      <strong>{verdict ? words.verdicts[verdict] : words.notJudged}</strong>
      {verdict && verdict !== "missed" && lateness_ms !== null && (
        <>
          <small>{text.timeline.signed(lateness_ms)} ms</small>
          <span class="group-bar">
            <span style={{ left: `${100 * clamped(0.5 + lateness_ms / BAR_MS / 2)}%` }} />
          </span>
        </>
      )}
    </li>
  );
}
