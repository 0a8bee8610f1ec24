/** What `eightcount.report.group` writes. A dancer is named by their place in `dancers`. */

import type { BodyPart, Counted, Replay } from "../payload";

export interface Dancer {
  name: string;
  lateness_ms: number | null;
  similarity: number | null;
  seen_share: number;
  mirrored: boolean;
  not_scored: string | null;
}

export interface Formation {
  text: string;
  places_m: ([x: number, z: number] | null)[];
}

export interface Eight extends Counted {
  similarity: number | null;
  /** From the earliest dancer to the latest. */
  spread_ms: number | null;
  meant_to_differ: boolean;
  not_scored: string | null;
  limb_differences: (number | null)[];
  dancers: Pick<Dancer, "lateness_ms" | "similarity">[];
  formation: Formation | null;
}

export interface GroupFinding extends Counted {
  kind: "shape" | "late" | "early" | "steps" | "spacing";
  dancers: number[];
  body_part: BodyPart;
  text: string;
}

export interface Synchrony {
  version: string;
  similarity: number | null;
  scored_by: "sum" | "fit";
  sensitivity: number;
  leader: number | null;
  not_scored: string | null;
  notes: string[];
  dancers: Dancer[];
  segments: Eight[];
  findings: GroupFinding[];
  odd_one: Pick<GroupFinding, "dancers" | "body_part" | "text"> | null;
  /** Places in `segments`. */
  spotlights: Record<"best" | "worst", number[]>;
}

export interface Timelines {
  counts: [number, number][];
  rows: {
    label: string;
    similarity: number | null;
    segments: (Pick<Eight, "similarity" | "spread_ms" | "meant_to_differ"> | null)[];
  }[];
}

export interface GroupReplay extends Pick<Replay, "start_s" | "end_s" | "fps" | "pose_steps" | "framing" | "music"> {
  step_m: number;
  picture_px?: [width: number, height: number] | null;
  video?: { type: string; base64: string; start_s: number } | null;
  /** Each is packed. `heat` is by limb, `floor` the hips' x and z, and `picture` by point of the video. */
  dancers: { poses: string; heat?: string | null; floor?: string | null; picture?: string | null }[];
}

export interface GroupPayload {
  title: string;
  synchrony: Synchrony;
  timelines: Timelines;
  replay: GroupReplay | null;
}
