/** The 13 limbs and 14 points in the payload's order, and the heat map's colours. */

import type { Marks } from "../scene/figure";
import type { BoneName } from "../scene/pose";

const POINTS = [
  "head",
  "neck",
  ...["shoulder", "elbow", "wrist", "hip", "knee", "ankle"].flatMap((joint) => [`l_${joint}`, `r_${joint}`]),
];

const ENDS_AND_BONES = {
  head: ["neck", "head", ["neck", "head"]],
  l_shoulder: ["neck", "l_shoulder", ["chest"]],
  r_shoulder: ["neck", "r_shoulder", ["chest"]],
  l_upper_arm: ["l_shoulder", "l_elbow", ["l_upper_arm"]],
  l_forearm: ["l_elbow", "l_wrist", ["l_forearm", "l_hand"]],
  r_upper_arm: ["r_shoulder", "r_elbow", ["r_upper_arm"]],
  r_forearm: ["r_elbow", "r_wrist", ["r_forearm", "r_hand"]],
  l_side: ["neck", "l_hip", ["spine", "hips"]],
  r_side: ["neck", "r_hip", ["spine", "hips"]],
  l_thigh: ["l_hip", "l_knee", ["l_thigh"]],
  l_shin: ["l_knee", "l_ankle", ["l_shin", "l_foot"]],
  r_thigh: ["r_hip", "r_knee", ["r_thigh"]],
  r_shin: ["r_knee", "r_ankle", ["r_shin", "r_foot"]],
} satisfies Record<string, [string, string, BoneName[]]>;

export type LimbName = keyof typeof ENDS_AND_BONES;

export const POINT_COUNT = POINTS.length;
export const LIMBS = Object.entries(ENDS_AND_BONES).map(([name, [from, to, bones]]) => ({
  name: name as LimbName,
  ends: [POINTS.indexOf(from), POINTS.indexOf(to)] as const,
  bones,
}));

// As in the clips: at the standard sensitivity, about 10° and 45°.
const [CALM, HOT] = [0.11, 0.42];

export const clamped = (share: number) => Math.min(Math.max(share, 0), 1);

/** How orange a limb is, from its difference once λ has been applied. */
export const warmthOf = (difference: number) => clamped((difference - CALM) / (HOT - CALM));

/** By way of yellow, since halfway from blue to orange is the grey of a limb that was not seen. */
export function heatColour(warmth: number): string {
  const end = warmth < 0.5 ? "--blue-light" : "--orange";
  return `color-mix(in oklab, var(${end}) ${Math.round(200 * Math.abs(warmth - 0.5))}%, #ffe08a)`;
}

export function marksOf(warmths: Float32Array): Marks {
  const marks: Marks = {};
  LIMBS.forEach(({ bones }, limb) => {
    for (const bone of bones) marks[bone] = Math.max(marks[bone] ?? 0, warmths[limb] || 0);
  });
  return marks;
}
