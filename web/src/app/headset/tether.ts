import { LiveDancer } from "../../scene/live";
import { headsetWords } from "../../text/headset";
import { type Api, call, Refusal } from "../api";
import type { RigWatch } from "../dance/rig";
import type { World } from "./world";

const [SAMPLE_EVERY_S, SEND_EVERY_S] = [0.02, 0.2];

/** Null for a rig that has not been calibrated. */
export function loadFloorPlan(rig_id: string): Promise<Api["FloorPlan"] | null> {
  return call("GET /api/rigs/{rig_id}/floor", { rig_id }).catch((error) => {
    if (error instanceof Refusal && error.status === 404) return null;
    throw error;
  });
}

/** Ties a headset to a rig: the head's path goes out, and the body that comes back aligns the room. */
export class Tether {
  readonly dancer = new LiveDancer();
  /** Off while the room must hold still. */
  aligns = true;

  private samples: Api["HeadSampleInput"][] = [];
  private sampled_s = 0;
  private sent_s = 0;
  private pose?: ArrayBuffer;

  constructor(private readonly world: World) {}

  /** What the wearer should do, to be seen. */
  hint(rig: RigWatch | undefined): string {
    const { space, scenery, head_m } = this.world;
    if (!rig?.isReady) return "";
    if (space.isAligned && !scenery.covers(head_m)) return headsetWords.offFloor;
    // The rig's own notice says how to join without a headset too.
    if (rig.hint.includes(headsetWords.rigAsksToMove)) return headsetWords.findingYou;
    return rig.hint || (space.isAligned ? "" : headsetWords.findingYou);
  }

  /** For each frame. */
  update(rig: RigWatch | undefined): void {
    const { dancer, world } = this;
    const pose = rig?.pose;
    if (pose !== this.pose) {
      this.pose = pose;
      if (pose) dancer.see(pose);
      else dancer.lose();
      if (pose) world.space.see(pose);
    }
    if (!rig?.isReady || !world.isTracked) return;
    const time_s = rig.socket.clock.toShared(world.time_s);
    if (pose && this.aligns) world.space.observe(time_s, world.head);
    if (world.time_s - this.sampled_s < SAMPLE_EVERY_S) return;
    this.sampled_s = world.time_s;
    // In the room, where recentring makes no jump. A calibration's room is then the one that is being shown.
    const { x, y, z } = world.head_m;
    this.samples.push({ time_s, x_m: x, y_m: y, z_m: z });
    if (world.time_s - this.sent_s < SEND_EVERY_S) return;
    this.sent_s = world.time_s;
    rig.socket.sendHead(this.samples.splice(0));
  }
}
