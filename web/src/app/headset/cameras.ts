import { BoxGeometry, CylinderGeometry, Group, MathUtils, Matrix4, type Mesh, type Object3D, Vector3 } from "three";
import type { Api } from "../api";
import { COLOURS, say } from "./paint";
import { Panel } from "./panel";
import type { Pointer } from "./pointers";
import { discard, merged, setPose, xyz } from "./shapes";

const [GRAB_WITHIN_M, IN_HAND_M] = [0.25, 0.5];
const STILL_M = 1e-4;

interface Stand {
  name: string;
  model: Mesh;
  sign: Panel;
  solved: Matrix4;
}

/** A rig's cameras where they stand, to be moved by hand. Its own axes are the rig's room's. */
export class CameraStands extends Group {
  private readonly stands: Stand[];
  private readonly undos: { model: Mesh; pose: Matrix4 }[] = [];
  private held?: { model: Mesh; pointer: Pointer; inHand: Matrix4; turns: boolean };

  /** `floor` is what it will be put on. */
  constructor(places: Api["CameraPlace"][], floor: Object3D) {
    super();
    floor.updateMatrix();
    setPose(this, floor.matrix.clone().invert());
    this.stands = places.map(({ name, at_m, ahead, up }) => {
      const vector = (given: Api["Vector"] | null) => new Vector3(given?.x, given?.y, given?.z);
      const solved = new Matrix4().lookAt(new Vector3(), vector(ahead), vector(up)).setPosition(vector(at_m));
      const [model, sign] = [cameraModel(), new Panel(420, 0.7)];
      setPose(model, solved);
      sign.show([say("headline", name, true)]);
      this.add(model, sign);
      return { name, model, sign, solved };
    });
  }

  get canUndo(): boolean {
    return this.undos.length > 0 && !this.held;
  }

  get moved() {
    return this.stands.flatMap(({ name, model: { position, quaternion }, solved }) => {
      const before = new Group();
      setPose(before, solved);
      const [moved_m, turned_rad] = [position.distanceTo(before.position), quaternion.angleTo(before.quaternion)];
      const axis = (y: number, z: number) => xyz(new Vector3(0, y, z).applyQuaternion(quaternion));
      const place = { name, at_m: xyz(position), ahead: axis(0, -1), up: axis(1, 0) };
      const hasMoved = Math.max(moved_m, turned_rad / 10) > STILL_M;
      return hasMoved ? { name, place, moved_m, turned_deg: MathUtils.radToDeg(turned_rad) } : [];
    });
  }

  /** False if it points at none. From afar a camera only slides, as the smallest turn of a wrist would swing it. */
  grab(pointer: Pointer): boolean {
    const gap_m = ({ model }: Stand) => pointer.ray.distanceToPoint(model.position);
    const [nearest] = this.stands.toSorted((a, b) => gap_m(a) - gap_m(b));
    if (!this.visible || this.held || !nearest || gap_m(nearest) > GRAB_WITHIN_M) return false;
    const { model } = nearest;
    const inHand = pointer.aim.matrixWorld.clone().invert().multiply(model.matrix);
    this.held = { model, pointer, inHand, turns: pointer.ray.origin.distanceTo(model.position) < IN_HAND_M };
    this.undos.push({ model, pose: model.matrix.clone() });
    return true;
  }

  undo(): void {
    const last = this.undos.pop();
    if (last) setPose(last.model, last.pose);
  }

  update(head_m: Vector3, isAligned: boolean): void {
    this.visible = isAligned;
    if (!this.held?.pointer.isDown) this.held = undefined;
    if (this.held) {
      const { model, pointer, inHand, turns } = this.held;
      const pose = pointer.aim.matrixWorld.clone().multiply(inHand);
      if (turns) setPose(model, pose);
      else model.position.setFromMatrixPosition(pose);
    }
    for (const { model, sign } of this.stands) {
      model.scale.setScalar(model === this.held?.model ? 1.15 : 1);
      sign.position.copy(model.position).y += 0.36;
      sign.lookAt(head_m);
    }
  }

  dispose(): void {
    discard(this);
  }
}

/** It looks along -z, with a line of sight to aim by and a fin on top. */
function cameraModel(): Mesh {
  const tube = (radius_m: number, length_m: number) =>
    new CylinderGeometry(radius_m, radius_m, length_m, 14).rotateX(Math.PI / 2).translate(0, 0, -length_m / 2);
  return merged([
    [new BoxGeometry(0.2, 0.12, 0.1).translate(0, 0, 0.05), COLOURS.orange],
    [new BoxGeometry(0.04, 0.04, 0.06).translate(0, 0.08, 0.05), COLOURS.paper],
    [tube(0.04, 0.06), COLOURS.night],
    [tube(0.005, 1.2), COLOURS.orange],
  ]);
}
