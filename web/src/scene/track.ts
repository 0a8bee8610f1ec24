import { decodeBase64, type Replay } from "../payload";
import { between, CHANNELS, type Pose } from "./pose";

export { isSeen, NOBODY, type Pose } from "./pose";

const UNSEEN = -32768;

type Packing = Pick<Replay, "start_s" | "fps" | "pose_steps">;

/** One dancer through a replay or a lesson: on the floor, about the middle, with the audience at +z. */
export class Track {
  private readonly frames: number;

  private constructor(
    private readonly packing: Packing,
    private readonly steps: Int16Array,
  ) {
    this.frames = steps.length / CHANNELS;
  }

  /** From the reply of `GET /api/lessons/{id}/stage`. */
  static ofLesson(stage: Packing & Pick<Replay, "teacher_poses">): Promise<Track> {
    return Track.unpack(stage, stage.teacher_poses);
  }

  static ofReplay(replay: Replay): Promise<[teacher: Track, student: Track]> {
    return Promise.all([Track.ofLesson(replay), Track.unpack(replay, replay.student_poses)]);
  }

  private static async unpack(packing: Packing, packed: string): Promise<Track> {
    const inflated = decodeBase64(packed).stream().pipeThrough(new DecompressionStream("deflate"));
    const steps = new Int16Array(await new Response(inflated).arrayBuffer());
    for (let index = 1; index < steps.length; index++) steps[index] = (steps[index] ?? 0) + (steps[index - 1] ?? 0);
    return new Track(packing, steps);
  }

  get duration_s(): number {
    return (this.frames - 1) / this.packing.fps;
  }

  poseAt(time_s: number): Pose {
    const frame = Math.min(Math.max((time_s - this.packing.start_s) * this.packing.fps, 0), this.frames - 1);
    return between(this.frame(Math.floor(frame)), this.frame(Math.ceil(frame)), frame % 1);
  }

  private frame(frame: number): Pose {
    return new Float32Array(this.packing.pose_steps).map((step, channel) => {
      const steps = this.steps[channel * this.frames + frame] ?? UNSEEN;
      return steps === UNSEEN ? Number.NaN : steps * step;
    });
  }
}
