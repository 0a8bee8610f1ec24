import type { ComponentChildren } from "preact";
import { Icon } from "../Icon";
import type { Span } from "../payload";
import { text } from "../text";
import { groupWords as words } from "../text/group";
import { shapesTint } from "./Cells";
import { clamped } from "./limbs";
import type { Dancer, Eight, Synchrony } from "./payload";

// The ends of a dancer's timing bar.
const BAR_MS = 200;
const USUALLY_SEEN = 0.9;

interface Props {
  synchrony: Synchrony;
  onWatch: (span: Span) => void;
}

export function Opening({ synchrony, onWatch }: Props) {
  const { similarity, dancers, findings, odd_one, scored_by } = synchrony;
  const lateness_ms = dancers.flatMap((each) => each.lateness_ms ?? []);
  const [first] = findings;
  return (
    <div class="opening">
      <section class="card strength">
        <h2 class="eyebrow">{words.opening.heading}</h2>
        <div class="group-figures">
          <p>
            <strong>{words.percent(similarity ?? 0)}</strong> {words.opening.shapes}
          </p>
          {lateness_ms.length > 1 && (
            <p>
              <strong>{words.ms(Math.max(...lateness_ms) - Math.min(...lateness_ms))}</strong> {words.opening.timing}
            </p>
          )}
        </div>
        <p class="group-aside">
          {words.opening.apart} {words.opening.scoredBy[scored_by]}
        </p>
      </section>
      <section class="card fix">
        <h2 class="eyebrow">{words.opening.fix}</h2>
        <p class="headline">{first?.text ?? words.opening.noFix}</p>
        {odd_one && odd_one.text !== first?.text && (
          <p class="tip">
            <strong>{words.opening.oddOne}</strong> {odd_one.text}
          </p>
        )}
        {first && (
          <p>
            <button type="button" class="review-watch" onClick={() => onWatch(first)}>
              <Icon name="play" /> {words.spotlights.watch(first.counts)}
            </button>
          </p>
        )}
      </section>
    </div>
  );
}

export function Dancers({ synchrony: { dancers, leader } }: Pick<Props, "synchrony">) {
  return (
    <section class="card group-card">
      <div>
        <h2>{words.dancers.heading}</h2>
        <p class="quiet">{words.dancers.against(dancers[leader ?? -1]?.name)}</p>
      </div>
      <table class="group-dancers">
        <thead>
          <tr>
            {[words.dancers.dancer, words.shapes, words.timing].map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {dancers.map((dancer, index) => (
            <tr key={index}>
              <th scope="row">
                {dancer.name}
                {dancer.mirrored && <small>{words.dancers.mirrored}</small>}
                {dancer.seen_share < USUALLY_SEEN && <small>{words.dancers.seen(dancer.seen_share)}</small>}
              </th>
              {index === leader || dancer.similarity === null ? (
                <td class="quiet" colSpan={2}>
                  {index === leader ? words.leader : (dancer.not_scored ?? words.notScored)}
                </td>
              ) : (
                <Measures {...dancer} similarity={dancer.similarity} />
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Measures({ similarity, lateness_ms }: Dancer & { similarity: number }) {
  return (
    <>
      <td>
        <span class="group-share" style={shapesTint(similarity)}>
          {words.percent(similarity)}
        </span>
      </td>
      <td>
        {lateness_ms === null ? text.details.notMeasured : text.details.late(Math.round(lateness_ms))}
        {lateness_ms !== null && (
          <span class="group-bar">
            <span style={{ left: `${100 * clamped(0.5 + lateness_ms / BAR_MS / 2)}%` }} />
          </span>
        )}
      </td>
    </>
  );
}

export function Spotlights({ synchrony, onWatch, clip }: Props & { clip?: (eight: Eight) => ComponentChildren }) {
  const kinds = (["best", "worst"] as const).filter((kind) => synchrony.spotlights[kind].length);
  return kinds.length ? (
    <section class="card group-card">
      <h2>{words.spotlights.heading}</h2>
      {kinds.map((kind) => (
        <div key={kind}>
          <p class="eyebrow">{words.spotlights[kind]}</p>
          <ul class="group-spotlights" aria-label={words.spotlights[kind]}>
            {synchrony.spotlights[kind]
              .flatMap((index) => synchrony.segments[index] ?? [])
              .map((eight) => (
                <li key={eight.start_s}>
                  <span class="group-share" style={shapesTint(eight.similarity ?? 0)}>
                    {words.percent(eight.similarity ?? 0)}
                  </span>
                  <button
                    type="button"
                    class="review-watch"
                    aria-label={words.spotlights.watch(eight.counts)}
                    onClick={() => onWatch(eight)}
                  >
                    <Icon name="play" /> {text.counts(eight.counts)}
                  </button>
                  {clip?.(eight)}
                </li>
              ))}
          </ul>
        </div>
      ))}
    </section>
  ) : null;
}
