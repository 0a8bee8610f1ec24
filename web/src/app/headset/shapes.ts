import { BufferAttribute, type BufferGeometry, Color, Euler, Mesh, MeshLambertMaterial, type Object3D, type Quaternion, Vector3 } from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

export type Part = [shape: BufferGeometry, colour: string];

export const UP = new Vector3(0, 1, 0);

/** Many coloured parts in one draw call. */
export function merged(parts: Part[], material: Mesh["material"] = new MeshLambertMaterial({ vertexColors: true })) {
  const shapes = parts.map(([shape, colour]) => {
    const rgb = new Color(colour).toArray();
    const colours = Float32Array.from({ length: 3 * shape.getAttribute("position").count }, (_, at) => rgb[at % 3] ?? 0);
    return shape.setAttribute("color", new BufferAttribute(colours, 3));
  });
  return new Mesh(mergeGeometries(shapes), material);
}

/** The turn about y of something that looks along its own -z. */
export function yawOf(turn: Quaternion): number {
  return new Euler().setFromQuaternion(turn, "YXZ").y;
}

/** Stands it on the floor below a head, looking the same way. */
export function standUnder(object: Object3D, head: Object3D): void {
  object.position.copy(head.position).setY(0);
  object.quaternion.setFromAxisAngle(UP, yawOf(head.quaternion));
}
