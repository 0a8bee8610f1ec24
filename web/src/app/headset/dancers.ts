/** The figures on the dance floor. */

import { Group, Plane, RingGeometry, Vector3 } from "three";
import { Figure, STUDENT, TEACHER } from "../../scene/figure";
import type { LiveDancer } from "../../scene/live";
import type { Track } from "../../scene/track";
import { view } from "../dance/choices";
import { COLOURS } from "./paint";
import type { Pointer } from "./pointers";
import { MIRROR_Z_M } from "./rooms";
import { shade, showsMirror } from "./scenery";
import { discard, onFloor, UP } from "./shapes";
import type { World } from "./world";

const FLOOR = new Plane(UP);
const [NEAREST_M, FARTHEST_M] = [new Vector3(-4, 0, MIRROR_Z_M + 0.4), new Vector3(4, 0, 3.5)];
const EARS_FROM_EYES_M = new Vector3(0, 0, 0.09);

/** At life size, ahead and to the left until moved. */
export class Teacher extends Group {
  isBeingMoved = false;

  private readonly figure = new Figure(TEACHER);
  private readonly ring = onFloor(new RingGeometry(0.4, 0.46, 32), COLOURS.orange, 1);

  constructor(private readonly track: Track) {
    super();
    this.add(this.figure, shade(), this.ring);
    this.position.set(-0.9, 0, -2.2);
  }

  startMoving(): void {
    this.isBeingMoved = true;
  }

  update(music_s: number, pointers: Iterable<Pointer>): void {
    this.figure.strike(this.track.poseAt(music_s));
    this.figure.scale.x = view.value === "mirror" ? -1 : 1;
    this.figure.rotation.y = view.value === "back" ? Math.PI : 0;
    this.ring.visible = this.isBeingMoved;
    if (!this.isBeingMoved) return;
    const [lastPressed] = [...pointers].sort((a, b) => b.pressed_s - a.pressed_s);
    if (lastPressed) this.standAt(lastPressed);
  }

  /** False unless the teacher is being moved. */
  place(pointer: Pointer): boolean {
    if (!this.isBeingMoved) return false;
    this.standAt(pointer);
    this.isBeingMoved = false;
    return true;
  }

  dispose(): void {
    this.figure.removeFromParent().dispose();
    discard(this);
  }

  private standAt({ ray }: Pointer): void {
    const spot_m = ray.intersectPlane(FLOOR, new Vector3());
    if (spot_m && this.parent) this.position.copy(this.parent.worldToLocal(spot_m).clamp(NEAREST_M, FARTHEST_M));
  }
}

/** The wearer's avatar, on their body and in the mirror. */
export class OwnBody extends Group {
  private readonly own = new Figure(STUDENT);
  private readonly reflected = new Figure(STUDENT);
  private readonly mirror = new Group().add(this.reflected);
  private readonly shades = [shade(), shade()];

  constructor(private readonly world: World) {
    super();
    this.own.showsHead = false;
    this.mirror.position.z = 2 * MIRROR_Z_M;
    this.mirror.scale.z = -1;
    this.add(this.own, this.mirror, ...this.shades);
  }

  update(dancer: LiveDancer): void {
    const { head, scenery, space } = this.world;
    this.visible = space.isAligned && dancer.isSeen;
    scenery.wantsMirror = this.visible;
    if (!this.visible) return;
    const ears_m = head.localToWorld(EARS_FROM_EYES_M.clone());
    // The cameras are behind the headset by a tenth of a second, which would put the neck in front of the eyes.
    const lag_m = dancer.head_m ? ears_m.clone().sub(dancer.head_m).setY(0) : new Vector3();
    this.mirror.visible = showsMirror.value;
    scenery.worldToLocal(lag_m);
    for (const figure of this.mirror.visible ? [this.own, this.reflected] : [this.own]) {
      figure.position.copy(lag_m);
      figure.rotation.y = -scenery.rotation.y;
      figure.strike(dancer.inRoom);
    }
    const { x, z } = scenery.worldToLocal(ears_m);
    this.shades[0]?.position.set(x, 0, z);
    this.shades[1]?.position.set(x, 0, this.mirror.visible ? 2 * MIRROR_Z_M - z : z);
  }

  dispose(): void {
    for (const figure of [this.own, this.reflected]) figure.removeFromParent().dispose();
    discard(this);
  }
}
