import type { PastTake, Payload, Review } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import { text } from "../text";
import { NumbersSwitch } from "./NumbersSwitch";
import { Radar } from "./Radar";

export function ScoreCard({ payload, teacherScores }: { payload: Payload; teacherScores?: PastTake }) {
  const { review, history } = payload;
  const [numbers] = usePreference(showsNumbers);
  const { overall, scores } = teacherScores ?? review;
  return (
    <section class="card scores" aria-label={text.scores.heading}>
      <div class="overall">
        <h2 class="eyebrow">{teacherScores ? text.scores.byTeacher : text.scores.overall}</h2>
        <NumbersSwitch />
        <p>
          <strong>{text.grade(overall, numbers)}</strong> {numbers && <span class="quiet">{text.outOf(10)}</span>}
        </p>
      </div>
      <Radar scores={scores} history={history} numbers={numbers} />
      {review.not_scored.length > 0 && (
        <ul class="left-out">
          {[...leftOutByReason(review)].map(([reason, names]) => (
            <li key={reason}>
              <strong>{text.scores.leftOut(names)}</strong> {reason}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}

function leftOutByReason(review: Review): Map<string, string[]> {
  const byReason = new Map<string, string[]>();
  for (const { criterion, body_part, reason } of review.not_scored) {
    const names = byReason.get(reason) ?? [];
    if (criterion) names.push(text.criteria[criterion].name);
    if (body_part) names.push(text.bodyParts[body_part]);
    byReason.set(reason, names);
  }
  return byReason;
}
