import { Group, type Material, MeshStandardMaterial, SphereGeometry, Vector3 } from "three";
import type { BodyPart, Point, Side } from "../payload";
import { Bone, ball, girdle, orient, solid, Trunk } from "./shapes";
import type { Pose } from "./track";

type Part = Exclude<BodyPart, "whole_body">;

const HIGHLIGHT = "#ff9d1c";

/** A dancer's figure. A piece is drawn only while the points that it hangs on are seen. */
export class Figure extends Group {
  private readonly materials = new Map<Part, MeshStandardMaterial>();
  private readonly bones: { bone: Bone; from: Point; to: Point }[] = [];
  private readonly trunk = new Trunk(this.material("torso"));
  private readonly neck = new Bone([0.05, 0.04, 0.042], this.material("head"));
  private readonly head = solid(ball(0.105).scale(0.88, 1.12, 0.98), this.material("head"));
  private readonly trim = new MeshStandardMaterial({ color: "#1b1d3a", roughness: 0.25 });
  private readonly visor = solid(
    new SphereGeometry(0.108, 16, 6, Math.PI * 0.17, Math.PI * 0.66, Math.PI * 0.39, Math.PI * 0.16),
    this.trim,
  );
  /** On the chest, to tell front from back. */
  private readonly badge = solid(ball(0.028).scale(1, 1, 0.35), this.trim);

  constructor(private readonly colour: string) {
    super();
    this.visor.scale.set(0.88, 1.12, 0.98);
    this.head.add(this.visor);
    this.add(this.trunk, this.neck, this.head, this.badge);
    this.addBone([0.05, 0.058, 0.05], this.material("torso"), "l_shoulder", "r_shoulder");
    this.addLimbs("l", this.material("left_arm"), this.material("left_leg"));
    this.addLimbs("r", this.material("right_arm"), this.material("right_leg"));
  }

  highlight(highlighted: BodyPart | null): void {
    for (const [part, material] of this.materials) {
      const isLit = part === highlighted || highlighted === "whole_body";
      material.color.set(isLit ? HIGHLIGHT : this.colour);
      material.emissive.set(HIGHLIGHT).multiplyScalar(isLit ? 0.15 : 0);
    }
  }

  strike(pose: Pose): void {
    for (const { bone, from, to } of this.bones) bone.join(pose[from], pose[to]);
    const hips = girdle(pose.l_hip, pose.r_hip);
    const shoulders = girdle(pose.l_shoulder, pose.r_shoulder);
    this.trunk.span(hips, shoulders);
    this.badge.visible = this.trunk.visible;
    if (hips && shoulders) {
      const up = shoulders.middle.clone().sub(hips.middle);
      const forward = shoulders.left.clone().cross(up).setLength(0.1);
      this.badge.position.lerpVectors(hips.middle, shoulders.middle, 0.78).add(forward);
      orient(this.badge, forward, up);
    }
    this.neck.join(shoulders?.middle, pose.head);
    this.placeHead(pose, shoulders?.middle, shoulders?.left);
  }

  private placeHead({ head, face }: Pose, nape: Vector3 | undefined, left: Vector3 | undefined): void {
    this.head.visible = Boolean(head);
    this.visor.visible = Boolean(face);
    if (!head) return;
    const up = nape ? head.clone().sub(nape).normalize() : new Vector3(0, 1, 0);
    const forward = face ? face.clone().sub(head) : (left?.clone().cross(up) ?? new Vector3(0, 0, 1));
    orient(this.head, forward, up);
    // The ears, and a head joint, sit below the middle of the skull.
    this.head.position.copy(head).addScaledVector(up, 0.035);
  }

  private addLimbs(side: Side, arm: Material, leg: Material): void {
    this.addBone([0.056, 0.05, 0.043, 0.037], arm, `${side}_shoulder`, `${side}_elbow`);
    this.addBone([0.037, 0.04, 0.032, 0.026], arm, `${side}_elbow`, `${side}_wrist`);
    this.addBone([0.026, 0.037, 0.03], arm, `${side}_wrist`, `${side}_index`);
    this.addBone([0.078, 0.078, 0.066, 0.052], leg, `${side}_hip`, `${side}_knee`);
    this.addBone([0.052, 0.056, 0.043, 0.034], leg, `${side}_knee`, `${side}_ankle`);
    this.addBone([0.034, 0.037], leg, `${side}_ankle`, `${side}_heel`);
    this.addBone([0.036, 0.036, 0.03], leg, `${side}_heel`, `${side}_toe`);
    this.addBone([0.038, 0.041, 0.033], leg, `${side}_ankle`, `${side}_toe`);
  }

  private addBone(radii_m: [number, number, ...number[]], material: Material, from: Point, to: Point): void {
    const bone = new Bone(radii_m, material);
    this.bones.push({ bone, from, to });
    this.add(bone);
  }

  private material(part: Part): MeshStandardMaterial {
    const material = this.materials.get(part) ?? new MeshStandardMaterial({ color: this.colour, roughness: 0.45 });
    this.materials.set(part, material);
    return material;
  }
}
