import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { CountRow, Gaps } from "../review/Timeline";
import { text } from "../text";
import { groupWords as words } from "../text/group";
import { Scale, ShapesCell, TimingCell } from "./Cells";
import type { GroupPlayer } from "./GroupReplay";
import type { Synchrony, Timelines } from "./payload";

const MEASURES = ["shapes", "timing"] as const;

/** Shapes and timing each have their own rows. */
export function Eights(props: { player: GroupPlayer; synchrony: Synchrony; children?: ComponentChildren }) {
  const { segments, dancers, leader, findings } = props.synchrony;
  const ofShapes = findings.filter(({ kind }) => kind === "shape" || kind === "steps");
  const foundOf = (dancer: number, [first, last]: [number, number]) =>
    ofShapes.find(({ dancers, counts }) => dancers.includes(dancer) && counts[0] <= last && first <= counts[1])?.text;
  const followers = dancers.map(({ name }, index) => ({ name, index })).filter(({ index }) => index !== leader);
  return (
    <section class="card timeline group-eights">
      <div class="heading">
        <h2>{words.timeline.heading}</h2>
        <Scale />
      </div>
      <div class="scroller">
        <table>
          <thead>
            <CountRow player={props.player} segments={segments} />
          </thead>
          {MEASURES.map((measure) => (
            <tbody key={measure} aria-label={words[measure]}>
              <tr class="group-measure">
                <td colSpan={segments.length + 1}>
                  <span>
                    <strong>{words[measure]}</strong> {words.timeline[measure]}
                  </span>
                </td>
              </tr>
              <tr class="group-everyone">
                <th scope="row">{measure === "shapes" ? words.timeline.everyone : words.timeline.spread}</th>
                {segments.map((eight, column) => (
                  <GroupCell key={column} measure={measure} eight={eight} />
                ))}
              </tr>
              {followers.map(({ name, index }) => (
                <tr key={index}>
                  <th scope="row">
                    <span>{name}</span>
                  </th>
                  {segments.map(({ dancers: { [index]: own }, meant_to_differ: differs, counts }, column) =>
                    measure === "shapes" ? (
                      <ShapesCell
                        key={column}
                        value={own?.similarity}
                        differs={differs}
                        found={foundOf(index, counts)}
                      />
                    ) : (
                      <TimingCell key={column} value={own?.lateness_ms} differs={differs} isSigned />
                    ),
                  )}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
      <Gaps segments={segments.filter((each) => !each.meant_to_differ)} />
      {props.children}
    </section>
  );
}

type CellProps = { measure: (typeof MEASURES)[number]; eight: Timelines["rows"][number]["segments"][number] };

function GroupCell({ measure, eight }: CellProps) {
  return measure === "shapes" ? (
    <ShapesCell value={eight?.similarity} differs={eight?.meant_to_differ} />
  ) : (
    <TimingCell value={eight?.spread_ms} differs={eight?.meant_to_differ} />
  );
}

/** One row for each rehearsal of the routine, so that counts which stay hard show as a column. */
export function Stacked({ timelines: { counts, rows }, links }: { timelines: Timelines; links?: string[] }) {
  const [measure, setMeasure] = useState<(typeof MEASURES)[number]>("shapes");
  return (
    <section class="card timeline group-eights">
      <div class="heading">
        <h2>{words.history.heading}</h2>
        <fieldset class="group-switch" aria-label={words.history.measure}>
          {MEASURES.map((each) => (
            <button key={each} type="button" aria-pressed={each === measure} onClick={() => setMeasure(each)}>
              {words[each]}
            </button>
          ))}
        </fieldset>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section class="scroller" aria-label={words.history.heading} tabIndex={0}>
        <table>
          <thead>
            <tr class="group-counts">
              <th scope="row">{text.timeline.counts}</th>
              {counts.map((range) => (
                <th key={range[0]} scope="col">
                  {text.countRange(range)}
                </th>
              ))}
              {measure === "shapes" && <th scope="col">{words.history.overall}</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map(({ label, similarity, segments }, row) => (
              <tr key={row}>
                <th scope="row">{links?.[row] ? <a href={links[row]}>{label}</a> : <span>{label}</span>}</th>
                {segments.map((eight, column) => (
                  <GroupCell key={column} measure={measure} eight={eight} />
                ))}
                {measure === "shapes" && <ShapesCell value={similarity} />}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <p class="gap quiet">{measure === "shapes" ? words.timeline.shapes : words.timeline.spreadInMs}</p>
    </section>
  );
}
