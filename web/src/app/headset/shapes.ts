import {
  BufferAttribute,
  type BufferGeometry,
  Color,
  Euler,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  type Object3D,
  type Quaternion,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type Part = [shape: BufferGeometry, colour: string];

export const UP = new Vector3(0, 1, 0);

/** Many coloured parts in one draw call. */
export function merged(parts: Part[], material: Mesh["material"] = new MeshLambertMaterial({ vertexColors: true })) {
  const shapes = parts.map(([shape, colour]) => {
    const rgb = new Color(colour).toArray();
    const colours = Float32Array.from(
      { length: 3 * shape.getAttribute("position").count },
      (_, at) => rgb[at % 3] ?? 0,
    );
    return shape.setAttribute("color", new BufferAttribute(colours, 3));
  });
  return new Mesh(mergeGeometries(shapes), material);
}

/** The turn about y of something that looks along its own -z. */
export function yawOf(turn: Quaternion): number {
  return new Euler().setFromQuaternion(turn, "YXZ").y;
}

/** The floor below a head, turned the way that it looks. */
export function floorUnder({ position, quaternion }: Pick<Object3D, "position" | "quaternion">): Matrix4 {
  return new Matrix4().makeRotationY(yawOf(quaternion)).setPosition(position.x, 0, position.z);
}

export function setPose(object: Object3D, pose: Matrix4): void {
  pose.decompose(object.position, object.quaternion, new Vector3());
}

export const xyz = ({ x, y, z }: Vector3) => ({ x, y, z });

/** A flat shape lying just above the floor. */
export function onFloor(shape: BufferGeometry, color: string, opacity: number): Mesh {
  const material = new MeshBasicMaterial({ color, opacity, transparent: true, depthWrite: false });
  return new Mesh(shape.rotateX(-Math.PI / 2).translate(0, 0.01, 0), material);
}

/** Takes it out of the scene, and frees what it holds on the graphics card. */
export function discard(object: Object3D): void {
  object.removeFromParent().traverse((each) => {
    if (!(each instanceof Mesh)) return;
    each.geometry.dispose();
    each.material.map?.dispose();
    each.material.dispose();
  });
}
