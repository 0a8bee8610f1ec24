/** The eight that is playing, by limb and on the floor. */

import { useMemo } from "preact/hooks";
import { segmentAt } from "../replay/counts";
import { usePlayer } from "../replay/player";
import { text } from "../text";
import { groupWords as words } from "../text/group";
import { type Unpacked, useDancers } from "./dancers";
import type { GroupPlayer } from "./GroupReplay";
import { heatColour, LIMBS, warmthOf } from "./limbs";
import { floorUnder, Plan } from "./Plan";
import type { Eight, Synchrony } from "./payload";

// Of a figure that faces us, in the order of the payload's points.
const STANDING = "50,17 50,30 63,33 37,33 73,53 27,53 81,73 19,73 57,76 43,76 60,106 40,106 62,136 38,136".split(" ");
// The heat map's colours are for one moment, and a limb is seldom off for a whole eight.
const PEAK_OVER_MEAN = 1.2;
const NAMED_LIMBS = 3;
const SAMPLE_S = 0.5;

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
    return { ...limb, warmth: difference === null ? null : warmthOf(PEAK_OVER_MEAN * difference) };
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
      <Moving {...props} eight={eight} dancers={dancers} />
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

function Moving({ player, eight, dancers }: Props & { eight: Eight; dancers: Unpacked[] }) {
  const time_s = usePlayer(player, () => player.time_s);
  const placesAt = (at_s: number) => dancers.map(({ floor }) => floor?.nearest(at_s));
  const floor = useMemo(() => {
    const { start_s, end_s } = player.replay;
    const times_s = Array.from({ length: 1 + (end_s - start_s) / SAMPLE_S }, (_, at) => start_s + at * SAMPLE_S);
    return floorUnder(times_s.flatMap(placesAt));
  }, [dancers]);
  return (
    <Plan
      floor={floor}
      places_m={placesAt(time_s)}
      rings_m={eight.formation?.places_m}
      caption={words.floor.audience}
    />
  );
}
