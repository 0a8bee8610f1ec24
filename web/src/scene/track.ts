import { Vector3 } from "three";
import { decodeBase64, type Point, type Replay } from "../payload";

const UNSEEN = -32768;

/** The points that were seen, in metres: y up, the floor at 0, the audience at +z. */
export type Pose = Partial<Record<Point, Vector3>>;

export const NOBODY: Pose = {};

export function isSeen(pose: Pose): boolean {
  return Object.values(pose).some(Boolean);
}

type Packing = Pick<Replay, "start_s" | "fps" | "step_m"> & { points: string[] };

/** One dancer's points through a replay or a lesson. */
export class Track {
  private readonly frames: number;

  private constructor(
    private readonly packing: Packing,
    private readonly steps: Int16Array,
  ) {
    this.frames = steps.length / packing.points.length / 3;
  }

  /** From the reply of `GET /api/lessons/{id}/stage`. */
  static ofLesson(stage: Packing & { teacher: string }): Promise<Track> {
    return Track.unpack(stage, stage.teacher);
  }

  static async unpack(packing: Packing, packed: string): Promise<Track> {
    const inflated = decodeBase64(packed).stream().pipeThrough(new DecompressionStream("deflate"));
    const steps = new Int16Array(await new Response(inflated).arrayBuffer());
    for (let index = 1; index < steps.length; index++) steps[index] = (steps[index] ?? 0) + (steps[index - 1] ?? 0);
    return new Track(packing, steps);
  }

  poseAt(time_s: number): Pose {
    const frame = Math.min(Math.max((time_s - this.packing.start_s) * this.packing.fps, 0), this.frames - 1);
    const pose: Pose = {};
    this.packing.points.forEach((name, point) => {
      const before = this.position(point, Math.floor(frame));
      const after = this.position(point, Math.ceil(frame));
      pose[name as Point] = before && after ? before.lerp(after, frame % 1) : frame % 1 < 0.5 ? before : after;
    });
    return pose;
  }

  private position(point: number, frame: number): Vector3 | undefined {
    const step = (axis: number) => this.steps[(point * 3 + axis) * this.frames + frame] ?? UNSEEN;
    if (step(0) === UNSEEN) return undefined;
    return new Vector3(step(0), step(1), step(2)).multiplyScalar(this.packing.step_m);
  }
}
