import { useEffect, useState } from "preact/hooks";
import { Series } from "../scene/series";
import { Track } from "../scene/track";
import { LIMBS, POINT_COUNT, warmthOf } from "./limbs";
import type { GroupReplay } from "./payload";

export interface Unpacked {
  track: Track;
  heat?: Series;
  floor?: Series;
  picture?: Series;
}

const unpacked = new WeakMap<GroupReplay, Promise<Unpacked[]>>();

/** Undefined until they are ready. A replay is unpacked once, however many parts of the page draw it. */
export function useDancers(replay: GroupReplay): Unpacked[] | undefined {
  const [dancers, setDancers] = useState<Unpacked[]>();
  useEffect(() => {
    if (!unpacked.has(replay)) unpacked.set(replay, unpack(replay));
    unpacked.get(replay)?.then(setDancers);
  }, [replay]);
  return dancers;
}

function unpack(replay: GroupReplay): Promise<Unpacked[]> {
  const series = (packed: string | null | undefined, numbers: number, step: number) =>
    packed ? Series.unpack(replay, packed, Array(numbers).fill(step)) : undefined;
  return Promise.all(
    replay.dancers.map(async ({ poses, heat, floor, picture }) => ({
      track: await Track.unpack(replay, poses),
      heat: await series(heat, LIMBS.length, 0.01),
      floor: await series(floor, 2, replay.step_m),
      picture: await series(picture, 2 * POINT_COUNT, 1),
    })),
  );
}

/** By limb, and NaN where it was not compared. */
export function warmthsAt({ heat }: Unpacked, time_s: number, sensitivity: number): Float32Array | undefined {
  return heat?.nearest(time_s).map((distance) => warmthOf(distance ** sensitivity));
}
