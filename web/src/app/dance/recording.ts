import { type Api, call } from "../api";
import { localNow_s, sleep } from "./clock";
import type { Heard } from "./music";
import type { LiveSocket } from "./socket";

// A late dancer's last move comes after the music's end.
const FOLLOW_THROUGH_S = 0.4;
// Anything shorter was someone looking for a place in the music.
const MIN_PLAYED_S = 1.2;

/** One take on a rig, and its marks on the shared clock. */
export class Recording {
  readonly marks: Required<Api["MarkInput"]>[] = [];

  private readonly started_s = localNow_s();

  private constructor(
    private readonly socket: LiveSocket,
    readonly take_id: string,
  ) {}

  /** A teacher who is making a lesson gives an empty `lesson_id`. */
  static async start(socket: LiveSocket, rig_id: string, lesson_id: string): Promise<Recording> {
    const take = await socket.ask({ type: "start", rig_id, lesson_id: lesson_id || undefined });
    return new Recording(socket, take?.take_id ?? "");
  }

  static async ofFloor(socket: LiveSocket, rig_id: string, rehearsal_id: string): Promise<Recording> {
    const { take_id } = await call("POST /api/rehearsals/{rehearsal_id}/floor-take", { rehearsal_id, rig_id });
    await socket.ask({ type: "follow", take_id });
    return new Recording(socket, take_id);
  }

  get age_s(): number {
    return localNow_s() - this.started_s;
  }

  async mark({ local_s, music_s, speed }: Heard): Promise<void> {
    const mark = { clock_s: this.afterLastMark(local_s), music_s, speed };
    this.marks.push(mark);
    await this.socket.ask({ type: "marks", take_id: this.take_id, marks: [mark] });
  }

  /** False if there was nothing to review, and it was deleted. */
  async finish(): Promise<boolean> {
    const { socket, take_id, marks } = this;
    const end_s = this.afterLastMark(localNow_s()) + (marks.at(-1)?.speed ? 0 : FOLLOW_THROUGH_S);
    await sleep(end_s - socket.clock.toShared(localNow_s()));
    await socket.ask({ type: "finish", take_id, marks, end_s });
    const played_s = marks.reduce(
      (sum_s, { clock_s, speed }, index) => sum_s + speed * ((marks[index + 1]?.clock_s ?? end_s) - clock_s),
      0,
    );
    if (played_s >= MIN_PLAYED_S) return true;
    await call("DELETE /api/takes/{take_id}", { take_id });
    return false;
  }

  /** On the shared clock, whose estimate may have moved back since that mark. */
  private afterLastMark(local_s: number): number {
    return Math.max(this.socket.clock.toShared(local_s), (this.marks.at(-1)?.clock_s ?? 0) + 0.001);
  }
}
