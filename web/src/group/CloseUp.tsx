/** The eight that is playing, by limb and on the floor. */

import { useMemo } from "preact/hooks";
import { segmentAt } from "../replay/counts";
import { usePlayer } from "../replay/player";
import { text } from "../text";
import { groupWords as words } from "../text/group";
import { type Unpacked, useDancers } from "./dancers";
import type { GroupPlayer } from "./GroupReplay";
import { heatColour, LIMBS, warmthOf } from "./limbs";
import type { Eight, Synchrony } from "./payload";

// Of a figure that faces us, in the order of the payload's points.
const STANDING = "50,17 50,30 63,33 37,33 73,53 27,53 81,73 19,73 57,76 43,76 60,106 40,106 62,136 38,136".split(" ");
const NAMED_LIMBS = 3;
const SAMPLE_S = 0.5;
const MARGIN_M = 0.6;

interface Props {
  player: GroupPlayer;
  synchrony: Synchrony;
}

function useEight({ player, synchrony: { segments } }: Props): Eight | undefined {
  return usePlayer(player, () => segmentAt(segments, player.time_s) ?? segments[0]);
}

export function Limbs(props: Props) {
  const eight = useEight(props);
  if (!eight) return null;
  const limbs = LIMBS.map((limb, index) => {
    const difference = eight.meant_to_differ ? null : (eight.limb_differences[index] ?? null);
    return { ...limb, warmth: difference === null ? null : warmthOf(difference) };
  });
  const furthest = limbs.filter(({ warmth }) => warmth).toSorted((a, b) => (b.warmth ?? 0) - (a.warmth ?? 0));
  const instead = eight.meant_to_differ ? `${words.meantToDiffer}.` : eight.not_scored;
  return (
    <section class="card group-card">
      <h2>{words.limbs.heading}</h2>
      <div class="group-limbs">
        <svg viewBox="10 4 80 140" aria-hidden="true">
          {limbs.map(({ name, ends, warmth }) => (
            <polyline
              key={name}
              points={(name === "head" ? [ends[1], ends[1]] : ends).map((point) => STANDING[point]).join(" ")}
              stroke-width={name === "head" ? 19 : 7 + 3 * (warmth ?? 0)}
              style={{ stroke: warmth === null ? "var(--line)" : heatColour(warmth) }}
            />
          ))}
        </svg>
        <div>
          <p class="eyebrow">{text.counts(eight.counts)}</p>
          <p>{instead ?? (furthest.length ? words.limbs.furthest : words.limbs.together)}</p>
          <ol>
            {furthest.slice(0, NAMED_LIMBS).map(({ name }) => (
              <li key={name}>{words.limbs.names[name]}</li>
            ))}
          </ol>
          <small>{words.limbs.hint}</small>
        </div>
      </div>
    </section>
  );
}

export function Formation(props: Props) {
  const [eight, dancers] = [useEight(props), useDancers(props.player.replay)];
  if (!eight || !dancers) return null;
  return (
    <section class="card group-card group-floor">
      <h2>{words.floor.heading}</h2>
      <p>
        <strong>{text.counts(eight.counts)}.</strong> {eight.formation?.text ?? words.floor.unseen}
      </p>
      <Plan {...props} eight={eight} dancers={dancers} />
      <ol class="group-key">
        {props.synchrony.dancers.map(({ name }, index) => (
          <li key={index}>
            <strong>{index + 1}</strong> {name}
          </li>
        ))}
      </ol>
      <small>{words.floor.hint}</small>
    </section>
  );
}

/** From above, x runs right and z down the page, towards the audience. */
function Plan({ player, eight, dancers }: Props & { eight: Eight; dancers: Unpacked[] }) {
  const time_s = usePlayer(player, () => player.time_s);
  const [[left, width], [top, depth]] = useMemo(
    () => [extent(player, dancers, 0), extent(player, dancers, 1)] as const,
    [dancers],
  );
  const across = Array.from({ length: depth + 1 }, (_, at) => `M${left} ${top + at}h${width}`);
  const down = Array.from({ length: width + 1 }, (_, at) => `M${left + at} ${top}v${depth}`);
  const scale = Math.max(width, 1.4 * depth) / 360;
  return (
    <figure>
      <svg viewBox={`${left} ${top} ${width} ${depth}`} role="img" aria-label={words.floor.plan}>
        <rect x={left} y={top} width={width} height={depth} />
        <path d={[...across, ...down].join("")} />
        {eight.formation?.places_m.map(
          (place, index) => place && <circle key={index} class="usual" cx={place[0]} cy={place[1]} r={18 * scale} />,
        )}
        {dancers.map(({ floor }, index) => {
          const [x = Number.NaN, z] = floor?.nearest(time_s) ?? [];
          return (
            !Number.isNaN(x) && (
              <g key={index} transform={`translate(${x} ${z}) scale(${scale})`}>
                <circle r="13" />
                <text dy="5">{index + 1}</text>
              </g>
            )
          );
        })}
      </svg>
      <figcaption class="eyebrow">{words.floor.audience}</figcaption>
    </figure>
  );
}

/** In whole metres, along x or z. */
function extent({ replay }: GroupPlayer, dancers: Unpacked[], axis: 0 | 1): [from: number, length: number] {
  let [least, most] = [0, 0];
  for (let time_s = replay.start_s; time_s <= replay.end_s; time_s += SAMPLE_S) {
    const seen = dancers.map(({ floor }) => floor?.nearest(time_s)[axis] || 0);
    [least, most] = [Math.min(least, ...seen), Math.max(most, ...seen)];
  }
  const from = Math.floor(least - MARGIN_M);
  return [from, Math.ceil(most + MARGIN_M) - from];
}
