/** A table's cells on one scale, from orange for apart to blue for together. Each says its number too. */

import { text } from "../text";
import { groupWords as words } from "../text/group";
import { clamped } from "./limbs";

const [UNLIKE, ALIKE] = [0.68, 0.98];
const PLAINLY_OFF_MS = 120;

function tint(togetherness: number) {
  const share = clamped(togetherness);
  const [end, amount] = share < 0.5 ? ["--apart", 1 - 2 * share] : ["--together", 2 * share - 1];
  return { background: `color-mix(in srgb, var(${end}) ${Math.round(100 * amount)}%, var(--paper))` };
}

export const shapesTint = (similarity: number) => tint((similarity - UNLIKE) / (ALIKE - UNLIKE));

interface Props {
  value?: number | null;
  differs?: boolean;
}

function Blank({ differs }: Props) {
  return differs ? (
    <td class="group-differs" aria-label={words.meantToDiffer}>
      {words.timeline.differs}
    </td>
  ) : (
    <td class="none" aria-label={words.notScored} />
  );
}

export function ShapesCell({ value, differs, found }: Props & { found?: string }) {
  if (differs || value == null) return <Blank differs={differs} />;
  return (
    <td class={found && "group-found"} title={found} style={shapesTint(value)}>
      {Math.round(100 * value)}
    </td>
  );
}

export function TimingCell({ value, differs, isSigned }: Props & { isSigned?: boolean }) {
  if (differs || value == null) return <Blank differs={differs} />;
  const ms = Math.round(value);
  return <td style={tint(1 - Math.abs(ms) / PLAINLY_OFF_MS)}>{isSigned ? text.timeline.signed(ms) : ms}</td>;
}

export function Scale() {
  return (
    <p class="group-scale" aria-hidden="true">
      {words.timeline.apart} <span /> {words.timeline.together} <i class="group-found" /> {words.timeline.found}
    </p>
  );
}
