import { Group, type Object3D } from "three";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { BodyPart } from "../payload";
import { type Outfit, standardModel } from "./body";
import { Paint } from "./paint";
import { BONES, type BoneName, isSeen, NOBODY, type Pose, rotationAt } from "./pose";
import { Puppet } from "./puppet";

export { type Outfit, STUDENT, TEACHER } from "./body";

const PARTS: Record<BodyPart, readonly BoneName[]> = {
  left_arm: ["l_upper_arm", "l_forearm", "l_hand"],
  right_arm: ["r_upper_arm", "r_forearm", "r_hand"],
  left_leg: ["l_thigh", "l_shin", "l_foot"],
  right_leg: ["r_thigh", "r_shin", "r_foot"],
  torso: ["spine", "chest"],
  head: ["neck", "head"],
  whole_body: BONES,
};
const CHANNELS = BONES.map(rotationAt);

/** How orange each bone is, from 0 to 1. */
export type Marks = Partial<Record<BoneName, number>>;

let worn: Object3D | null = null;

/** Every figure becomes a copy of this model at its next pose, or with null the standard one. */
export function wear(model: Object3D | null): void {
  worn = model;
}

/** A dancer at life size, on the floor, facing +z. What was not seen of them is not drawn. */
export class Figure extends Group {
  private dress?: { model: Object3D | null; puppet: Puppet; paint: Paint };
  private readonly look = { pose: NOBODY, marks: null as Marks | null, showsHead: true, isGhost: false };

  constructor(private readonly outfit: Outfit) {
    super();
  }

  /** Off for first person. */
  set showsHead(showsHead: boolean) {
    this.look.showsHead = showsHead;
    this.repaint();
  }

  set isGhost(isGhost: boolean) {
    if (this.dress && isGhost !== this.look.isGhost) this.dress.paint.isGhost = isGhost;
    this.look.isGhost = isGhost;
  }

  highlight(part: BodyPart | null): void {
    this.mark(part && Object.fromEntries(PARTS[part].map((bone) => [bone, 1])));
  }

  mark(marks: Marks | null): void {
    this.look.marks = marks;
    this.repaint();
  }

  strike(pose: Pose): void {
    const { puppet } = this.dress?.model === worn ? this.dress : this.change();
    puppet.visible = isSeen(pose);
    if (puppet.visible) puppet.strike(pose);
    this.look.pose = pose;
    this.repaint();
  }

  dispose(): void {
    this.dress?.paint.dispose();
    this.dress?.puppet.removeFromParent();
    this.dress = undefined;
  }

  private change() {
    this.dispose();
    const model = worn ? clone(worn) : standardModel(this.outfit);
    this.dress = { model: worn, paint: new Paint(model), puppet: new Puppet(model) };
    this.dress.paint.isGhost = this.look.isGhost;
    this.add(this.dress.puppet);
    return this.dress;
  }

  private repaint(): void {
    if (!this.dress) return;
    const [{ paint, model }, { pose, marks, showsHead }] = [this.dress, this.look];
    paint.faded.value = Number(Boolean(model && marks));
    BONES.forEach((bone, index) => {
      paint.limbs[2 * index] = Number(isSeen(pose, CHANNELS[index]) && (showsHead || !PARTS.head.includes(bone)));
      paint.limbs[2 * index + 1] = marks?.[bone] ?? 0;
    });
  }
}
