/** Raw joints, from a rig or a lesson's file, as poses for the stage. */

import { unzipSync } from "fflate";
import { Vector3 } from "three";
import type { LimbJoint } from "../payload";
import type { Pose } from "./track";

const JOINTS = 33;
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

/** `joint` gives x, y and z, with NaN where unseen. */
function poseOf(joint: (index: number) => Vector3): Pose {
  const seen = (point: Vector3) => (Number.isNaN(point.lengthSq()) ? undefined : point);
  const [nose, betweenEars] = [seen(joint(NOSE)), seen(joint(LEFT_EAR).lerp(joint(LEFT_EAR + 1), 0.5))];
  const pose: Pose = { head: betweenEars ?? nose, face: betweenEars && nose };
  for (const [name, index] of Object.entries(LEFT) as [LimbJoint, number][]) {
    pose[`l_${name}`] = seen(joint(index));
    pose[`r_${name}`] = seen(joint(index + 1));
  }
  return pose;
}

/** From the socket's x, y, z and confidence. */
export function livePose(joints: Float32Array): Pose {
  return poseOf((index) => new Vector3().fromArray(joints, 4 * index));
}

/** A motion file as the service writes it. */
export class Motion {
  readonly times_s: Float64Array;
  readonly isSingleView: boolean;
  private readonly joints_m: Float32Array;

  constructor(npz: ArrayBuffer) {
    const files = unzipSync(new Uint8Array(npz));
    // An .npy file gives its header's length at byte 8, and the header starts at byte 10.
    const data = (name: string) => {
      const file = files[`${name}.npy`] as Uint8Array;
      return file.slice(10 + new DataView(file.buffer, file.byteOffset).getUint16(8, true)).buffer;
    };
    this.times_s = new Float64Array(data("t"));
    this.joints_m = new Float32Array(data("joints"));
    this.isSingleView = new Uint8Array(data("single_view"))[0] === 1;
  }

  poseAt(time_s: number): Pose {
    const before = Math.max(
      this.times_s.findLastIndex((frame_s) => frame_s <= time_s),
      0,
    );
    const [before_s = 0, after_s] = this.times_s.subarray(before, before + 2);
    const share = after_s === undefined ? 0 : (time_s - before_s) / (after_s - before_s);
    const at = (frame: number, index: number) => new Vector3().fromArray(this.joints_m, 3 * (JOINTS * frame + index));
    return poseOf((index) => (share > 0 ? at(before, index).lerp(at(before + 1, index), share) : at(before, index)));
  }
}
