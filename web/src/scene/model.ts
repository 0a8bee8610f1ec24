/** A studio's own glTF, made ready for `wear`. Python has checked it and found its bones. */

import { Box3, Camera, Group, Light, Mesh, MeshStandardMaterial, type Object3D, SkinnedMesh } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export interface Fit {
  turn: number[];
  scale: number;
  bones: { bone: string; node: number; fix: number[] }[];
}

export async function fittedModel(file: ArrayBuffer, { turn, scale, bones }: Fit): Promise<Object3D> {
  const { scene, parser } = await new GLTFLoader().parseAsync(file, "");
  // They hold the file's own notes, which could pass for tags.
  scene.traverse((node) => (node.userData = {}));
  for (const { node, ...tag } of bones) (await parser.getDependency("node", node)).userData.tag = tag;
  const props: Object3D[] = [];
  scene.traverse((node) => {
    if (node instanceof Mesh) node.material = plain(node.material);
    const isScenery = node instanceof Mesh && !(node instanceof SkinnedMesh) && !isWorn(node);
    if (isScenery || node instanceof Light || node instanceof Camera) props.push(node);
  });
  for (const prop of props) prop.removeFromParent();
  const model = new Group().add(scene);
  model.quaternion.fromArray(turn);
  model.scale.setScalar(scale);
  model.updateMatrixWorld(true);
  model.position.y = -new Box3().setFromObject(model, true).min.y;
  return model;
}

function isWorn(node: Object3D | null): boolean {
  return node !== null && (node.userData.tag || isWorn(node.parent));
}

/** Metal would be black with no surroundings to reflect, and glass draws the scene twice. */
function plain(source: MeshStandardMaterial): MeshStandardMaterial {
  const { color, map, opacity, transparent, alphaTest, vertexColors, flatShading = false } = source;
  const roughness = Math.max(source.roughness ?? 1, 0.5);
  return new MeshStandardMaterial({
    color,
    map,
    opacity,
    transparent,
    alphaTest,
    vertexColors,
    flatShading,
    roughness,
  });
}
