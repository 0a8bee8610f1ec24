import type { Replay } from "../payload";
import { between, type Pose } from "./pose";
import { Series } from "./series";

export { isSeen, NOBODY, type Pose } from "./pose";

type Packing = Pick<Replay, "start_s" | "fps" | "pose_steps">;

/** One dancer through a replay or a lesson: on the floor, with the audience at +z. */
export class Track {
  private constructor(private readonly poses: Series) {}

  /** From the reply of `GET /api/lessons/{id}/stage`. */
  static ofLesson(stage: Packing & Pick<Replay, "teacher_poses">): Promise<Track> {
    return Track.unpack(stage, stage.teacher_poses);
  }

  static ofReplay(replay: Replay): Promise<[teacher: Track, student: Track]> {
    return Promise.all([Track.ofLesson(replay), Track.unpack(replay, replay.student_poses)]);
  }

  static async unpack(packing: Packing, packed: string): Promise<Track> {
    return new Track(await Series.unpack(packing, packed, packing.pose_steps));
  }

  get duration_s(): number {
    return this.poses.duration_s;
  }

  poseAt(time_s: number): Pose {
    const frame = this.poses.frameAt(time_s);
    return between(this.poses.frame(Math.floor(frame)), this.poses.frame(Math.ceil(frame)), frame % 1);
  }
}
