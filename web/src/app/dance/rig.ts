import { Preference } from "../../preferences";
import { danceWords } from "../../text/dance";
import { type Api, explain, pages } from "../api";
import { localNow_s } from "./clock";
import { type Listener, LiveSocket, POSE_HEADER_BYTES } from "./socket";

const POSE_LASTS_S = 1;
// A turn or a kick hides a foot for less than this.
const FEET_MISSED_AFTER_S = 2;
// MediaPipe's numbers.
const JOINTS = 33;
const ANKLES = [27, 28];
const LEFT_HIP = 23;
const BODY_BYTE = 4;

/** A device tends to stay in one room. Empty for no rig, and null until the dancer has been asked. */
export const usualRig = new Preference<string | null>("rig", null);

export async function loadPairedRigs(): Promise<Api["Rig"][]> {
  return (await pages("GET /api/rigs")).flatMap((page) => page.rigs).filter((rig) => rig.paired);
}

/** Watching one rig: the dancer's pose, and whatever stands in the way of a take. */
export class RigWatch implements Listener {
  readonly socket = new LiveSocket(this);
  /** Undefined until the first try has ended. */
  isConnected?: boolean;
  /** The service will not show this dancer the rig, as without consent. */
  refusal = "";

  private state?: Api["RigMessage"];
  private notice = "";
  private seen?: { pose: ArrayBuffer; at_s: number };
  private feetSeen_s = 0;
  private readonly bodies = new Map<number, { place_m: [x: number, z: number]; at_s: number }>();

  constructor(
    readonly rig_id: string,
    private readonly listener: Omit<Listener, "onPose">,
    /** For a teacher: every body on the floor, in place of this screen's dancer. */
    private readonly everyone = false,
  ) {}

  /** Where each body that is in view stands, in the rig's room. */
  get places_m(): [x: number, z: number][] {
    for (const [body, { at_s }] of this.bodies) if (localNow_s() - at_s > POSE_LASTS_S) this.bodies.delete(body);
    return [...this.bodies.values()].map((body) => body.place_m);
  }

  /** The socket's whole binary message. Undefined while nobody is in view. */
  get pose(): ArrayBuffer | undefined {
    return this.seen && localNow_s() - this.seen.at_s < POSE_LASTS_S ? this.seen.pose : undefined;
  }

  get isReady(): boolean {
    return Boolean(this.isConnected && this.state?.online);
  }

  /** Why no take can start, and what to do. Empty when ready, and while still connecting. */
  get obstacle(): string {
    if (this.isConnected === false) return danceWords.offline;
    return this.refusal || this.state?.detail || "";
  }

  /** What the dancer should change, to be seen well. */
  get hint(): string {
    if (!this.isReady) return "";
    const missesFeet = this.pose && localNow_s() - this.feetSeen_s > FEET_MISSED_AFTER_S;
    return this.notice || (missesFeet ? danceWords.noFeet : "");
  }

  onConnection(isUp: boolean): void {
    this.isConnected = isUp;
    if (isUp) {
      [this.state, this.notice, this.refusal] = [undefined, "", ""];
      this.socket.ask({ type: "watch", rig_id: this.rig_id, everyone: this.everyone }).catch((error) => {
        this.refusal = explain(error);
      });
    }
    this.listener.onConnection(isUp);
  }

  onMessage(message: Api["ServerMessage"]): void {
    if (message.type === "rig") this.state = message;
    else if (message.type === "notice") this.notice = message.detail;
    else if (message.type === "ended" && message.rig_id) [this.state, this.refusal] = [undefined, message.detail];
    else this.listener.onMessage(message);
  }

  onPose(pose: ArrayBuffer): void {
    const joints = new Float32Array(pose, POSE_HEADER_BYTES, 4 * JOINTS);
    if (!this.pose || ANKLES.every((ankle) => !Number.isNaN(joints[4 * ankle]))) this.feetSeen_s = localNow_s();
    this.seen = { pose, at_s: localNow_s() };
    const [x = Number.NaN, , z = Number.NaN] = joints.subarray(4 * LEFT_HIP);
    if (this.everyone && !Number.isNaN(x)) {
      this.bodies.set(new DataView(pose).getUint32(BODY_BYTE, true), { place_m: [x, z], at_s: localNow_s() });
    }
  }
}
