/** A rig's raw joints as poses for the stage. */

import { Vector3 } from "three";
import type { LimbJoint } from "../payload";
import { Placing } from "./placing";
import { isSeen, NOBODY, type Pose } from "./track";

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

/** One dancer, from the socket's binary messages. */
export class LiveDancer {
  /** In the middle of the stage, at the figure's size, facing the audience. */
  onStage = NOBODY;
  /** Where the dancer stands in the rig's room, at their own size. */
  inRoom = NOBODY;
  /** Between the ears, in the rig's room. */
  head_m: Vector3 | null = null;
  seesFeet = false;
  /** While on, the way the dancer faces becomes the stage's front. Turn it off while the music plays. */
  learnsFront = true;

  private readonly placing = new Placing();
  private time_s = 0;

  get isSeen(): boolean {
    return isSeen(this.inRoom);
  }

  see(message: ArrayBuffer): void {
    const joints = new Float32Array(message, 16, 33 * 4);
    const time_s = new DataView(message).getFloat64(8, true);
    const elapsed_s = Math.max(time_s - this.time_s, 0);
    this.time_s = time_s;
    this.inRoom = livePose(joints);
    this.head_m = this.inRoom.head ?? null;
    this.seesFeet = Boolean(this.inRoom.l_ankle && this.inRoom.r_ankle);
    if (this.learnsFront || !this.placing.hasLearnt) this.placing.learn(this.inRoom, Math.min(2 * elapsed_s, 1));
    this.onStage = this.placing.place(livePose(joints), elapsed_s);
  }

  /** For when poses have stopped coming. */
  lose(): void {
    this.onStage = this.inRoom = NOBODY;
    this.head_m = null;
    this.seesFeet = false;
  }
}
