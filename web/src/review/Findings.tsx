import { useState } from "preact/hooks";
import type { Finding } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import { type Player, usePlayer } from "../replay/player";
import { text } from "../text";
import { wordsOf } from "./logic";

const SHOWN_AT_FIRST = 4;

export function findingLabel(finding: Finding): string {
  return `${text.criteria[finding.criterion].name} · ${text.bodyParts[finding.body_part]}`;
}

interface Props {
  player: Player;
  findings: Finding[];
  onWatch: (finding: Finding) => void;
}

export function Findings({ player, findings, onWatch }: Props) {
  const moment = usePlayer(player, () => player.moment);
  const [numbers] = usePreference(showsNumbers);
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
                <small>{findingLabel(finding)}</small>
                {wordsOf(finding, numbers)}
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
