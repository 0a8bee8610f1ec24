import { Group, Matrix4, type Object3D, Quaternion, Vector3 } from "three";
import { type Api, call } from "../api";
import { POSE_HEADER_BYTES } from "../dance/socket";
import { floorUnder, UP, xyz, yawOf } from "./shapes";

const [LEFT_EAR, RIGHT_EAR] = [7, 8];
const SAMPLE_EVERY_S = 0.06;
const [FIRST_WINDOW_S, WINDOW_S, MIN_SAMPLES, MAX_SAMPLES] = [1.5, 4, 8, 100];
// A small correction creeps in, since a room that jerks makes people ill.
const [CREEP_S, SNAP_M, SNAP_RAD] = [3, 0.25, 0.25];

/**
 * The headset's own space, placed in the rig's room. Each answer of the service replaces the whole transform, so
 * errors cannot add up.
 */
export class HeadsetSpace extends Group {
  /** Whether the cameras have confirmed it since the headset's origin was last unknown. */
  isAligned = false;
  /** The room has a place in the real world, which recentring and leaving must keep. */
  isPinned = false;

  private readonly goal = new Group();
  private lever_m = 0;
  private worn: Required<Api["WornHeadInput"]>[] = [];
  private seen: Required<Api["SeenHeadInput"]>[] = [];
  /** Counts the headset's origins, so that an answer about an earlier one is dropped. */
  private origin = 0;

  /** A guess, until the cameras know better: the head is above this place, and looks its way. */
  assume(head: Object3D, place: Matrix4): void {
    this.jumpTo(place.clone().multiply(floorUnder(head).invert()));
    this.forget();
    this.isPinned = false;
  }

  /** The headset's origin has moved to this pose in its old space. */
  moveOrigin(oldFromNew: Matrix4): void {
    this.updateMatrix();
    this.jumpTo(this.matrix.clone().multiply(oldFromNew));
    this.startWindow();
    this.origin++;
  }

  /** The origin or the room may have changed. */
  forget(): void {
    [this.isAligned, this.lever_m] = [false, 0];
    this.startWindow();
    this.origin++;
  }

  /** For a calibration, which takes the room to be just where it is now. */
  hold(): void {
    this.updateMatrix();
    this.jumpTo(this.matrix);
    [this.isPinned, this.lever_m] = [true, 0];
    this.origin++;
  }

  /** `head` is a child of this. The time is on the shared clock. */
  observe(time_s: number, head: Object3D): void {
    if (time_s - (this.worn.at(-1)?.time_s ?? 0) >= SAMPLE_EVERY_S) {
      const ahead = new Vector3(0, 0, -1).applyQuaternion(head.quaternion);
      this.worn = [...this.worn.slice(1 - MAX_SAMPLES), { time_s, at_m: xyz(head.position), ahead: xyz(ahead) }];
    }
    const span_s = time_s - (this.worn[0]?.time_s ?? time_s);
    if (span_s >= (this.isAligned ? WINDOW_S : FIRST_WINDOW_S) && this.worn.length >= MIN_SAMPLES) this.ask();
  }

  /** The socket's binary message. */
  see(pose: ArrayBuffer): void {
    const [time_s, joints] = [new DataView(pose).getFloat64(8, true), new Float32Array(pose, POSE_HEADER_BYTES)];
    if (time_s - (this.seen.at(-1)?.time_s ?? 0) < SAMPLE_EVERY_S) return;
    const ear = (joint: number) => new Vector3().fromArray(joints, 4 * joint);
    const [left, right] = [ear(LEFT_EAR), ear(RIGHT_EAR)];
    if (Number.isNaN(left.dot(right))) return;
    this.seen = [...this.seen.slice(1 - MAX_SAMPLES), { time_s, left_ear_m: xyz(left), right_ear_m: xyz(right) }];
  }

  creep(elapsed_s: number): void {
    const share = 1 - Math.exp(-elapsed_s / CREEP_S);
    this.position.lerp(this.goal.position, share);
    this.quaternion.slerp(this.goal.quaternion, share);
  }

  private async ask(): Promise<void> {
    const { worn, seen, origin, goal, lever_m } = this;
    this.startWindow();
    const last = { yaw_rad: yawOf(goal.quaternion), shift_m: xyz(goal.position), lever_m };
    // The next window asks again.
    const reply = await call("POST /api/headset/alignment", { worn, seen, last }).catch(() => null);
    if (!reply?.alignment?.shift_m || origin !== this.origin) return;
    const { yaw_rad, shift_m } = reply.alignment;
    goal.position.copy(shift_m);
    goal.quaternion.setFromAxisAngle(UP, yaw_rad);
    const isFar =
      goal.position.distanceTo(this.position) > SNAP_M || goal.quaternion.angleTo(this.quaternion) > SNAP_RAD;
    if (isFar || !this.isAligned) this.jumpTo(new Matrix4().compose(goal.position, goal.quaternion, goal.scale));
    [this.isAligned, this.isPinned, this.lever_m] = [true, true, reply.alignment.lever_m];
  }

  private jumpTo(roomFromHeadset: Matrix4): void {
    const turn = new Quaternion().setFromRotationMatrix(roomFromHeadset);
    for (const each of [this, this.goal]) {
      each.position.setFromMatrixPosition(roomFromHeadset);
      each.quaternion.setFromAxisAngle(UP, yawOf(turn));
    }
    this.updateMatrixWorld();
  }

  private startWindow(): void {
    [this.worn, this.seen] = [[], []];
  }
}
