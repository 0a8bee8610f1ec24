import type { Finding } from "../payload";
import { showsNumbers, usePreference } from "../preferences";
import type { Player } from "../replay/player";
import { text } from "../text";
import { wordsOf } from "./logic";
import { Moments } from "./Moments";

export function findingLabel({ move, criterion, body_part }: Finding): string {
  return [move, text.criteria[criterion].name, text.bodyParts[body_part]].filter(Boolean).join(" · ");
}

interface Props {
  player: Player;
  findings: Finding[];
  onWatch: (finding: Finding) => void;
}

export function Findings(props: Props) {
  const [numbers] = usePreference(showsNumbers);
  return <Moments {...props} labelOf={findingLabel} textOf={(finding) => wordsOf(finding, numbers)} />;
}
