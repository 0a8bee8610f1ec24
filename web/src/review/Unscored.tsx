import type { Outcome, Review } from "../payload";
import { text } from "../text";

export function Unscored({ review, outcome }: { review: Review; outcome: Exclude<Outcome, "scored"> }) {
  const { heading, steps } = text.unscored.outcomes[outcome];
  const reasons = new Set([...review.not_scored.map(({ reason }) => reason), ...review.notes]);
  return (
    <div class="summary-row">
      <section class="card strength">
        <p class="eyebrow">{text.unscored.label}</p>
        <h2 class="headline">{heading}</h2>
        {[...reasons].map((reason) => (
          <p key={reason}>{reason}</p>
        ))}
      </section>
      <section class="card">
        <h2>{text.unscored.next}</h2>
        <ul class="notes">
          {steps.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ul>
      </section>
    </div>
  );
}
