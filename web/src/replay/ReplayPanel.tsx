import { showsNumbers, usePreference } from "../preferences";
import { wordsOf } from "../review/logic";
import { text } from "../text";
import { usePlayer } from "./player";
import { type ReplayProps, StageView, shownFinding } from "./StageView";
import { Caption, Controls, Scrubber } from "./Transport";

export function ReplayPanel(props: ReplayProps) {
  const { player, review } = props;
  return (
    <section class="replay" aria-label={text.replay.heading}>
      <StageView {...props} />
      <FindingCaption {...props} />
      <Scrubber player={player} segments={review.segments} marked={review.findings} />
      <Controls player={player} segments={review.segments} />
    </section>
  );
}

function FindingCaption({ player, review }: ReplayProps) {
  const finding = usePlayer(player, () => shownFinding(player, review.findings));
  const [numbers] = usePreference(showsNumbers);
  return <Caption player={player} said={finding && wordsOf(finding, numbers)} hint={text.replay.hint} />;
}
