import type { ComponentChildren } from "preact";
import { Icon } from "../Icon";
import type { Finding, Payload } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import { text } from "../text";
import { findingLabel } from "./Findings";
import { firstFix, wordsOf } from "./logic";

interface Props {
  payload: Payload;
  onWatch: (finding: Finding) => void;
  /** The way on to practising. */
  children?: ComponentChildren;
}

/** One thing that went well or got better, then one fix with its tip. */
export function Opening({ payload: { review, praise }, onWatch, children }: Props) {
  const [numbers] = usePreference(showsNumbers);
  const worst = firstFix(review);
  return (
    <div class="opening">
      {praise && (
        <section class="card strength">
          <h2 class="eyebrow">
            <Icon name="star" />
            {praise.is_improvement ? text.opening.improvement : text.opening.strength}
          </h2>
          <p class="headline">{wordsOf(praise, numbers)}</p>
        </section>
      )}
      <section class="card fix">
        <h2 class="eyebrow">{worst ? text.opening.fix : text.opening.noFix}</h2>
        <p class="headline">{worst ? wordsOf(worst, numbers) : text.opening.noFindings}</p>
        {worst && (
          <p class="action">
            <button type="button" class="review-watch" onClick={() => onWatch(worst)}>
              <Icon name="play" />
              {text.opening.watch}
            </button>
            <span class="quiet">{findingLabel(worst)}</span>
          </p>
        )}
        {review.advice && (
          <p class="tip">
            <strong>{text.opening.tip}</strong>
            {review.advice.text}
          </p>
        )}
        {children}
      </section>
    </div>
  );
}
