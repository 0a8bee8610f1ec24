import { useMemo, useState } from "preact/hooks";
import { TimingCell } from "../../group/Cells";
import type { GroupPlayer } from "../../group/GroupReplay";
import { clamped } from "../../group/limbs";
import { CountRow, Gaps } from "../../review/Timeline";
import { coupleWords } from "../../text/couples";
import { groupWords } from "../../text/group";
import type { CoupleResult } from "./payload";

const words = coupleWords.review;

export function Eights({ player, result }: { player: GroupPlayer; result: CoupleResult }) {
  const [showsAll, setShowsAll] = useState(false);
  // A long dance has thousands of cells, which need not be drawn again as it plays.
  const rows = useMemo(() => (showsAll ? <Features {...result} /> : <Following {...result} />), [result, showsAll]);
  const gaps = result.windows.flatMap(({ counts, not_scored }) =>
    not_scored
      .filter(({ features }) => showsAll || features.some((name) => /difference|correlation/.test(name)))
      .map(({ reason }) => ({ counts, not_scored: reason })),
  );
  return (
    <section class="card timeline group-eights">
      <div class="heading">
        <h2>{words.eights}</h2>
        <fieldset class="group-switch">
          <button type="button" aria-pressed={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {words.features}
          </button>
        </fieldset>
      </div>
      <div class="scroller">
        <table class="couple-eights">
          <thead>
            <CountRow player={player} segments={result.windows} />
          </thead>
          {rows}
        </table>
      </div>
      <Gaps segments={gaps} />
    </section>
  );
}

const Blank = () => <td class="none" aria-label={groupWords.notScored} />;

function Following({ windows, steps }: CoupleResult) {
  return (
    <tbody>
      <tr>
        <th scope="row">{words.alike}</th>
        {windows.map(({ start_s, tracking }) =>
          tracking === null ? (
            <Blank key={start_s} />
          ) : (
            <td key={start_s} class={tracking >= 0.75 ? "high" : tracking >= 0.5 ? "middle" : "low"}>
              {Math.round(100 * clamped(tracking))}
            </td>
          ),
        )}
      </tr>
      {steps.follower.map(({ count }, index) => (
        <tr key={count}>
          <th scope="row">{words.lagOn(count)}</th>
          {windows.map(({ start_s, follower_lag_ms }) => (
            <TimingCell key={start_s} value={follower_lag_ms[index]} isSigned />
          ))}
        </tr>
      ))}
    </tbody>
  );
}

function Features({ windows, feature_labels }: CoupleResult) {
  return (
    <tbody>
      {Object.entries(feature_labels).map(([name, label]) => (
        <tr key={name}>
          <th scope="row">{[label, words.unitOf(name)].filter(Boolean).join(", ")}</th>
          {windows.map(({ start_s, features: { [name]: value } }) =>
            value == null ? (
              <Blank key={start_s} />
            ) : (
              <td key={start_s}>{value.toFixed(/ms$|bpm/.test(name) ? 0 : 2)}</td>
            ),
          )}
        </tr>
      ))}
    </tbody>
  );
}
