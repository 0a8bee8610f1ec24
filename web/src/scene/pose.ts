/** A pose of the figure, as `eightcount.avatar.skeleton` lays it out. Only this folder looks inside one. */

import { Quaternion, Vector3 } from "three";
import skeleton from "../../../shared/eightcount/avatar/skeleton.json";

export type BoneName = keyof typeof skeleton;
export type Pose = Readonly<Float32Array>;

export const BONES = Object.keys(skeleton) as BoneName[];
export const PLACES = { hips: 1, l_foot: 4, r_foot: 7 };
const FIRST_ROTATION = 10;
export const CHANNELS = FIRST_ROTATION + 4 * BONES.length;
export const NOBODY: Pose = new Float32Array(CHANNELS).fill(Number.NaN);

export const parentOf = (bone: BoneName) => skeleton[bone].parent as BoneName | null;
export const restOf = (bone: BoneName) => new Vector3().fromArray(skeleton[bone].at_m);
export const rotationAt = (bone: BoneName) => FIRST_ROTATION + 4 * BONES.indexOf(bone);
export const sizeOf = (pose: Pose) => pose[0] || 1;

export function isSeen(pose: Pose, channel = PLACES.hips): boolean {
  return !Number.isNaN(pose[channel]);
}

/** What is seen in only one of the two is taken from the nearer. */
export function between(before: Pose, after: Pose, share: number): Pose {
  const pose = (share < 0.5 ? before : after).slice();
  const blend = (first: number, end: number, sign: number) => {
    for (let at = first; at < end; at++) {
      const value = (1 - share) * (before[at] as number) + sign * share * (after[at] as number);
      if (!Number.isNaN(value)) pose[at] = value;
    }
  };
  blend(0, FIRST_ROTATION, 1);
  for (let first = FIRST_ROTATION; first < CHANNELS; first += 4) {
    let agreement = 0;
    for (let at = first; at < first + 4; at++) agreement += (before[at] as number) * (after[at] as number);
    blend(first, first + 4, agreement < 0 ? -1 : 1);
  }
  return pose;
}

/** At the figure's own size, with `origin` in the middle, and then turned. */
export function restaged(pose: Pose, origin: Vector3, turn: Quaternion): Pose {
  const [moved, place, rotation] = [pose.slice().fill(1, 0, 1), new Vector3(), new Quaternion()];
  for (const at of Object.values(PLACES)) {
    place.fromArray(pose, at).sub(origin).divideScalar(sizeOf(pose)).applyQuaternion(turn).toArray(moved, at);
  }
  for (const at of BONES.map(rotationAt)) rotation.fromArray(pose, at).premultiply(turn).toArray(moved, at);
  return moved;
}
