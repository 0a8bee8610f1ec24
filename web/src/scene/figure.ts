import { Group, type Material, Mesh, MeshBasicMaterial, MeshStandardMaterial, TorusGeometry, Vector3 } from "three";
import type { BodyPart, Point, Side } from "../payload";
import { Bone, ball, type Girdle, girdle, type Outline, orient, solid, Trunk } from "./shapes";
import type { Pose } from "./track";

export interface Outfit {
  top: string;
  trousers: string;
  emblem: string;
}

export const TEACHER: Outfit = { top: "#f3eee6", trousers: "#aaa6bd", emblem: "#5d5f78" };
export const STUDENT: Outfit = { top: "#6cbcff", trousers: "#3583ec", emblem: "#ffffff" };

const HIGHLIGHT = "#ff9d1c";
const FEATURES = "#1b1d3a";

const SEAT: Outline = [
  [-0.19, 0, 0],
  [-0.15, 0.08, 0.055],
  [-0.03, 0.152, 0.09],
  [0.2, 0.13, 0.086],
];
const TOP: Outline = [
  [0.13, 0.15, 0.1],
  [0.4, 0.135, 0.093],
  [0.65, 0.146, 0.1],
  [0.85, 0.16, 0.098],
  [1, 0.15, 0.07],
  [1.07, 0.075, 0.045],
  [1.09, 0, 0],
];

/** A dancer's figure. A piece is drawn only while the points that it hangs on are seen. */
export class Figure extends Group {
  /** Off for first person. */
  showsHead = true;

  private readonly paints: { part: BodyPart; colour: string; material: MeshStandardMaterial }[] = [];
  private readonly bones: { bone: Bone; from: Point; to: Point }[] = [];
  private readonly trunks: Trunk[];
  private readonly neck: Bone;
  private readonly head: Mesh;
  private readonly face = face();
  private readonly emblem: Group;

  constructor(outfit: Outfit) {
    super();
    const [top, skin] = [this.paint("torso", outfit.top), this.paint("head", outfit.top)];
    this.trunks = [new Trunk(TOP, top), new Trunk(SEAT, this.paint("whole_body", outfit.trousers))];
    this.neck = new Bone([0.052, 0.042, 0.044], skin);
    this.head = solid(ball(0.11).scale(0.92, 1.1, 1), skin).add(this.face);
    this.emblem = emblem(outfit.emblem);
    this.add(...this.trunks, this.neck, this.head, this.emblem);
    this.addBone([0.052, 0.062, 0.068, 0.062, 0.052], top, "l_shoulder", "r_shoulder");
    this.addLimbs("l", this.paint("left_arm", outfit.top), this.paint("left_leg", outfit.trousers));
    this.addLimbs("r", this.paint("right_arm", outfit.top), this.paint("right_leg", outfit.trousers));
  }

  set isGhost(isGhost: boolean) {
    for (const { material } of this.paints)
      Object.assign(material, { transparent: isGhost, opacity: isGhost ? 0.4 : 1, needsUpdate: true });
  }

  dispose(): void {
    this.traverse((piece) => piece instanceof Mesh && piece.geometry.dispose());
  }

  highlight(highlighted: BodyPart | null): void {
    for (const { part, colour, material } of this.paints) {
      const isLit = part === highlighted || highlighted === "whole_body";
      material.color.set(isLit ? HIGHLIGHT : colour);
      material.emissive.set(HIGHLIGHT).multiplyScalar(isLit ? 0.2 : 0);
    }
  }

  strike(pose: Pose): void {
    for (const { bone, from, to } of this.bones) bone.join(pose[from], pose[to]);
    const hips = girdle(pose.l_hip, pose.r_hip);
    const shoulders = girdle(pose.l_shoulder, pose.r_shoulder);
    for (const trunk of this.trunks) trunk.span(hips, shoulders);
    this.emblem.visible = Boolean(hips && shoulders);
    if (hips && shoulders) {
      const up = shoulders.middle.clone().sub(hips.middle);
      const forward = shoulders.left.clone().cross(up).setLength(0.101);
      this.emblem.position.lerpVectors(hips.middle, shoulders.middle, 0.73).add(forward);
      orient(this.emblem, forward, up);
    }
    this.neck.join(shoulders?.middle, pose.head);
    this.placeHead(pose, shoulders);
  }

  private placeHead({ head, face }: Pose, shoulders: Girdle | undefined): void {
    this.head.visible = Boolean(head) && this.showsHead;
    this.face.visible = Boolean(face);
    if (!head) return;
    const up = shoulders ? head.clone().sub(shoulders.middle).normalize() : new Vector3(0, 1, 0);
    const forward = face ? face.clone().sub(head) : (shoulders?.left.clone().cross(up) ?? new Vector3(0, 0, 1));
    orient(this.head, forward, up);
    // The ears, and a head joint, sit below the middle of the skull.
    this.head.position.copy(head).addScaledVector(up, 0.035);
  }

  private addLimbs(side: Side, arm: Material, leg: Material): void {
    this.addBone([0.056, 0.051, 0.045, 0.039], arm, `${side}_shoulder`, `${side}_elbow`);
    this.addBone([0.039, 0.04, 0.034, 0.028], arm, `${side}_elbow`, `${side}_wrist`);
    this.addBone([0.028, 0.038, 0.032], arm, `${side}_wrist`, `${side}_index`);
    this.addBone([0.078, 0.078, 0.068, 0.056], leg, `${side}_hip`, `${side}_knee`);
    this.addBone([0.056, 0.057, 0.047, 0.038], leg, `${side}_knee`, `${side}_ankle`);
    this.addBone([0.036, 0.037], leg, `${side}_ankle`, `${side}_heel`);
    this.addBone([0.036, 0.038, 0.033], leg, `${side}_heel`, `${side}_toe`);
    this.addBone([0.04, 0.042, 0.034], leg, `${side}_ankle`, `${side}_toe`);
  }

  private addBone(radii_m: [number, number, ...number[]], material: Material, from: Point, to: Point): void {
    const bone = new Bone(radii_m, material);
    this.bones.push({ bone, from, to });
    this.add(bone);
  }

  private paint(part: BodyPart, colour: string): Material {
    const material = new MeshStandardMaterial({ color: colour, roughness: 0.55 });
    this.paints.push({ part, colour, material });
    return material;
  }
}

function face(): Group {
  const material = new MeshBasicMaterial({ color: FEATURES });
  const eyes = [-0.036, 0.036].map((x) => ball(0.012).scale(1, 1.5, 0.7).translate(x, 0.018, 0.1));
  const smile = new TorusGeometry(0.04, 0.005, 6, 12, Math.PI / 2).rotateZ(-0.75 * Math.PI).translate(0, 0, 0.103);
  return new Group().add(...[...eyes, smile].map((geometry) => new Mesh(geometry, material)));
}

/** An 8 on the chest, to tell front from back. */
function emblem(color: string): Group {
  const material = new MeshBasicMaterial({ color });
  const loop = (radius_m: number, y: number) =>
    new Mesh(new TorusGeometry(radius_m, 0.007, 6, 20).translate(0, y, 0), material);
  return new Group().add(loop(0.021, 0.024), loop(0.028, -0.025));
}
