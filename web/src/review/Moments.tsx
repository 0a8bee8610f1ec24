import { useState } from "preact/hooks";
import type { Span } from "../payload";
import { type Playable, type Player, usePlayer } from "../replay/player";
import { text } from "../text";

const SHOWN_AT_FIRST = 4;

interface Props<Found> {
  player: Player<Playable>;
  findings: Found[];
  onWatch: (finding: Found) => void;
  labelOf: (finding: Found) => string;
  textOf: (finding: Found) => string;
}

export function Moments<Found extends Span>({ player, findings, onWatch, labelOf, textOf }: Props<Found>) {
  const moment = usePlayer(player, () => player.moment);
  const [isExpanded, setExpanded] = useState(false);
  const shown = isExpanded ? findings : findings.slice(0, SHOWN_AT_FIRST);
  return (
    <section class="card findings">
      <h2>{text.findings.heading}</h2>
      <p class="quiet">{text.findings.hint}</p>
      <ol>
        {shown.map((finding, index) => (
          <li key={index}>
            <button type="button" aria-current={finding === moment} onClick={() => onWatch(finding)}>
              <span class="rank">{index + 1}</span>
              <span>
                <small>{labelOf(finding)}</small>
                {textOf(finding)}
              </span>
            </button>
          </li>
        ))}
      </ol>
      {findings.length > SHOWN_AT_FIRST && (
        <button type="button" class="more" aria-expanded={isExpanded} onClick={() => setExpanded(!isExpanded)}>
          {isExpanded ? text.findings.showFewer : text.findings.showAll(findings.length)}
        </button>
      )}
    </section>
  );
}
