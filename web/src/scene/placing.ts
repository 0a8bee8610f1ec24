import { Quaternion, Vector3 } from "three";
import { isSeen, NOBODY, PLACES, type Pose, restaged, rotationAt, sizeOf } from "./pose";

const UP = new Vector3(0, 1, 0);
// Within this of the middle, the floor stays still under the feet.
const ROAM_M = 0.4;
const LEARN_S = 0.5;

/** Puts a dancer on the stage as poses come: the figure's size, about the middle, facing the audience. */
export class Placing {
  private readonly left = new Vector3();
  private readonly origin = new Vector3();

  /** While `isLearning`, where the dancer stands and faces becomes the middle and the front. */
  place(pose: Pose, elapsed_s: number, isLearning: boolean): Pose {
    if (!isSeen(pose)) return NOBODY;
    const below = new Vector3().fromArray(pose, PLACES.hips).setY(0);
    const share = this.left.lengthSq() ? Number(isLearning) * Math.min(elapsed_s / LEARN_S, 1) : 1;
    if (isSeen(pose, rotationAt("chest"))) {
      this.left.lerp(
        new Vector3(1, 0, 0).applyQuaternion(new Quaternion().fromArray(pose, rotationAt("chest"))),
        share,
      );
    }
    const lag = this.origin.lerp(below, share).sub(below);
    lag.clampLength(0, ROAM_M * sizeOf(pose)).add(below);
    return restaged(pose, this.origin, new Quaternion().setFromAxisAngle(UP, Math.atan2(this.left.z, this.left.x)));
  }
}
