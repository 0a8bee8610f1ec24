import { Vector3 } from "three";
import type { Pose } from "./track";

const UP = new Vector3(0, 1, 0);
const [TRUNK_M, STANDING_SHOULDER_M, SOLE_M] = [0.52, 1.42, 0.035];
const MAX_TRAVEL_M = 0.35;
// Slow enough to leave steps and jumps in.
const FOLLOW_S = 2;

/** Puts a dancer on the stage as poses come: the figure's size, on the floor, in the middle, facing the audience. */
export class Placing {
  private readonly left = new Vector3();
  private trunk_m = 0;
  private origin?: Vector3;

  get hasLearnt(): boolean {
    return this.trunk_m > 0;
  }

  /** Takes `share` of its size and facing from this pose. */
  learn({ l_shoulder, r_shoulder, l_hip, r_hip }: Pose, share: number): void {
    if (!l_shoulder || !r_shoulder) return;
    const trunk_m = l_hip && r_hip ? (l_shoulder.distanceTo(l_hip) + r_shoulder.distanceTo(r_hip)) / 2 : TRUNK_M;
    const weight = this.hasLearnt ? share : 1;
    this.left.lerp(l_shoulder.clone().sub(r_shoulder), weight);
    this.trunk_m += weight * (trunk_m - this.trunk_m);
  }

  /** Moves the pose's own points. */
  place(pose: Pose, elapsed_s: number): Pose {
    const points = Object.values(pose).filter((point) => point !== undefined);
    const turn_rad = Math.atan2(this.left.z, this.left.x);
    for (const point of points) point.applyAxisAngle(UP, turn_rad).multiplyScalar(TRUNK_M / (this.trunk_m || TRUNK_M));
    if (pose.l_shoulder && pose.r_shoulder) {
      const below = pose.l_shoulder.clone().lerp(pose.r_shoulder, 0.5);
      const hasFeet = Boolean(pose.l_ankle && pose.r_ankle);
      below.y = hasFeet ? Math.min(...points.map((point) => point.y)) - SOLE_M : below.y - STANDING_SHOULDER_M;
      this.follow(below, hasFeet, elapsed_s);
    }
    if (!this.origin) return {};
    for (const point of points) point.sub(this.origin);
    return pose;
  }

  private follow(below: Vector3, hasFeet: boolean, elapsed_s: number): void {
    const lag = (this.origin ?? below).clone().sub(below);
    lag.multiplyScalar(Math.exp(-elapsed_s / FOLLOW_S));
    const lag_y = hasFeet ? Math.min(lag.y, 0) : lag.y;
    this.origin = below.add(lag.setY(0).clampLength(0, MAX_TRAVEL_M).setY(lag_y));
  }
}
