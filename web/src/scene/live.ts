import { Vector3 } from "three";
import { Placing } from "./placing";
import { CHANNELS, isSeen, NOBODY, PLACES } from "./pose";

const [TIME_BYTE, JOINTS_BYTE, FIGURE_BYTE] = [8, 16, 544];
// MediaPipe's numbers.
const [NOSE, LEFT_EAR, RIGHT_EAR] = [0, 7, 8];

/** One dancer, from the binary messages of a socket that was opened with `?figures=1`. */
export class LiveDancer {
  /** In the middle of the stage, at the figure's size, facing the audience. */
  onStage = NOBODY;
  /** Where the dancer stands in the rig's room, at their own size. */
  inRoom = NOBODY;
  /** Between the ears, in the rig's room. */
  head_m: Vector3 | null = null;
  /** While on, the way the dancer faces becomes the stage's front. Turn it off while the music plays. */
  learnsFront = true;

  private readonly placing = new Placing();
  private time_s = 0;

  get isSeen(): boolean {
    return isSeen(this.inRoom);
  }

  get seesFeet(): boolean {
    return isSeen(this.inRoom, PLACES.l_foot) && isSeen(this.inRoom, PLACES.r_foot);
  }

  see(message: ArrayBuffer): void {
    if (message.byteLength <= FIGURE_BYTE) return;
    const time_s = new DataView(message).getFloat64(TIME_BYTE, true);
    const joint = (index: number) => new Vector3().fromArray(new Float32Array(message, JOINTS_BYTE), 4 * index);
    this.head_m = [joint(LEFT_EAR).lerp(joint(RIGHT_EAR), 0.5), joint(NOSE)].find(({ x }) => !Number.isNaN(x)) ?? null;
    this.inRoom = new Float32Array(message, FIGURE_BYTE, CHANNELS);
    this.onStage = this.placing.place(this.inRoom, Math.max(time_s - this.time_s, 0), this.learnsFront);
    this.time_s = time_s;
  }

  /** For when poses have stopped coming. */
  lose(): void {
    this.onStage = this.inRoom = NOBODY;
    this.head_m = null;
  }
}
