import { Quaternion, Vector3 } from "three";
import { BONES, type BoneName, CHANNELS, PLACES, type Pose, restOf, rotationAt } from "./pose";

const STEP_M = 0.45;
const HIPS_M = 0.885;
const ACROSS = new Vector3(1, 0, 0);

/** A walk on the spot. Its feet stay planted if the figure has been moved `distance_m` forwards. */
export function walking(distance_m: number): Pose {
  const pose = new Float32Array(CHANNELS).fill(1, 0, 1).fill(HIPS_M, PLACES.hips + 1, PLACES.hips + 2);
  const lift = (bone: BoneName, forwards_rad: number) =>
    new Quaternion().setFromAxisAngle(ACROSS, -forwards_rad).toArray(pose, rotationAt(bone));
  for (const bone of BONES) lift(bone, 0);
  (["l", "r"] as const).forEach((side, half) => {
    // Planted from 0 to 1, and swinging from 1 to 2.
    const phase = (Math.abs(distance_m) / STEP_M + half) % 2;
    const ahead_m = STEP_M * (phase < 1 ? 0.5 - phase : -Math.cos(Math.PI * (phase - 1)) / 2);
    const ankle = restOf(`${side}_foot`).setZ(ahead_m);
    ankle.y -= 0.08 * Math.min(Math.sin(Math.PI * phase), 0);
    ankle.toArray(pose, PLACES[`${side}_foot`]);
    const leg_m = restOf(`${side}_thigh`).distanceTo(restOf(`${side}_foot`));
    const [aim_rad, reach_m] = [Math.atan2(ahead_m, HIPS_M - ankle.y), Math.hypot(ahead_m, HIPS_M - ankle.y)];
    const bend_rad = Math.acos(Math.min(reach_m / leg_m, 1));
    lift(`${side}_thigh`, aim_rad + bend_rad);
    lift(`${side}_shin`, aim_rad - bend_rad);
    const swing_rad = -0.3 * Math.cos(Math.PI * phase);
    lift(`${side}_upper_arm`, swing_rad);
    for (const bone of ["forearm", "hand"] as const) lift(`${side}_${bone}`, swing_rad + 0.35);
  });
  return pose;
}
