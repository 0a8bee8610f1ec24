/** A rig's raw joints as poses for the stage. */

import { Vector3 } from "three";
import type { LimbJoint } from "../payload";
import type { Pose } from "./track";

const [NOSE, LEFT_EAR] = [0, 7];
// MediaPipe's numbers. The right one follows the left.
const LEFT: Record<LimbJoint, number> = {
  shoulder: 11,
  elbow: 13,
  wrist: 15,
  index: 19,
  hip: 23,
  knee: 25,
  ankle: 27,
  heel: 29,
  toe: 31,
};

/** From the socket's x, y, z and confidence, with NaN where unseen. */
export function livePose(joints: Float32Array): Pose {
  const joint = (index: number) => new Vector3().fromArray(joints, 4 * index);
  const seen = (point: Vector3) => (Number.isNaN(point.lengthSq()) ? undefined : point);
  const [nose, betweenEars] = [seen(joint(NOSE)), seen(joint(LEFT_EAR).lerp(joint(LEFT_EAR + 1), 0.5))];
  const pose: Pose = { head: betweenEars ?? nose, face: betweenEars && nose };
  for (const [name, index] of Object.entries(LEFT) as [LimbJoint, number][]) {
    pose[`l_${name}`] = seen(joint(index));
    pose[`r_${name}`] = seen(joint(index + 1));
  }
  return pose;
}
