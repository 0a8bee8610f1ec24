import type { Review } from "../payload";
import { text } from "../text";

export function Details({ review, showsNumbers }: { review: Review; showsNumbers: boolean }) {
  const { details } = text;
  const outOf100 = (score: number) => `${Math.round(score)} / 100`;
  const measures = [
    { ...details.area, value: review.measures.area_score, format: outOf100 },
    { ...details.angle, value: review.measures.angle_score, format: outOf100 },
    // Lining up by movement takes the usual lateness out, so it would always read "on time".
    { ...details.lateness, value: review.aligned_by === "motion" ? null : review.lateness_ms, format: details.late },
  ];
  const notes = [...(review.aligned_by ? [details.alignedBy[review.aligned_by]] : []), ...review.notes];
  return (
    <div class="details-row">
      {showsNumbers && (
        <section class="card">
          <h2>{details.measures}</h2>
          <dl class="measures">
            {measures.map(({ name, meaning, value, format }) => (
              <div key={name}>
                <dt>
                  {name}
                  <small>{meaning}</small>
                </dt>
                <dd>{typeof value === "number" ? format(value) : <span class="quiet">{details.notMeasured}</span>}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
      <section class="card">
        <h2>{details.notes}</h2>
        <ul class="notes">
          {notes.map((note) => (
            <li key={note}>{note}</li>
          ))}
          <li>{details.meaning}</li>
        </ul>
      </section>
    </div>
  );
}
