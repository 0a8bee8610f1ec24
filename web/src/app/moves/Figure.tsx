/** Flat figures, which need no WebGL. */

import "./figure.css";
import type { Api } from "../api";

type Drawn = Api["Figure"];

/** `before` is the pose that it came from, drawn faintly. */
export function Figure({ figure, before }: { figure: Drawn | null; before?: Drawn | null }) {
  return (
    <svg class="figure" viewBox="-95 -212 190 226" aria-hidden="true">
      <ellipse rx="52" ry="6" />
      {before && <Body figure={before} class="before" />}
      {figure && <Body figure={figure} />}
    </svg>
  );
}

function Body({ figure, ...group }: { figure: Drawn; class?: string }) {
  return (
    <g {...group}>
      {(["trunk", "head", "right", "left"] as const).map((part) => (
        <path key={part} class={part} d={figure[part]} />
      ))}
    </g>
  );
}

export function Figures({ figures }: { figures: (Drawn | null)[] }) {
  return (
    <div class="figures">
      {figures.map((figure, index) => (
        <Figure key={index} figure={figure} />
      ))}
    </div>
  );
}
