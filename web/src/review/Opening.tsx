import { Icon } from "../Icon";
import type { Finding, Review } from "../payload";
import { text } from "../text";
import { findingLabel } from "./Findings";

/** One thing that went well, then one fix with its tip. */
export function Opening({ review, onWatch }: { review: Review; onWatch: (finding: Finding) => void }) {
  const { strength, advice } = review;
  const worst = review.findings.find((each) => each.criterion === advice?.criterion) ?? review.findings[0];
  return (
    <div class="opening">
      {strength && (
        <section class="card strength">
          <h2 class="eyebrow">
            <Icon name="star" />
            {text.opening.strength}
          </h2>
          <p class="headline">{strength.text}</p>
        </section>
      )}
      <section class="card fix">
        <h2 class="eyebrow">{worst ? text.opening.fix : text.opening.noFix}</h2>
        <p class="headline">{worst?.text ?? text.opening.noFindings}</p>
        {advice && (
          <p class="tip">
            <strong>{text.opening.tip}</strong>
            {advice.text}
          </p>
        )}
        {worst && (
          <p class="action">
            <button type="button" class="primary" onClick={() => onWatch(worst)}>
              <Icon name="play" />
              {text.opening.watch}
            </button>
            <span class="quiet">{findingLabel(worst)}</span>
          </p>
        )}
      </section>
    </div>
  );
}
