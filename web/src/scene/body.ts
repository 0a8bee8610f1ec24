/** The standard figure: one skinned mesh, in a sweatshirt, joggers and trainers. */

import {
  Bone,
  type BufferGeometry,
  Group,
  MeshStandardMaterial,
  type Object3D,
  Skeleton,
  SkinnedMesh,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { head } from "./head";
import { BONES, restOf } from "./pose";
import type { Tag } from "./puppet";
import { ball, type Chain, cord, dome, loft, piece } from "./shapes";

export interface Outfit {
  top: string;
  trim: string;
  trousers: string;
  shoes: string;
  skin: string;
  hair: string;
  hairstyle: "bun" | "crop";
}

// Nothing here may be near the orange that marks a limb.
export const TEACHER: Outfit = {
  top: "#f6f1e9",
  trim: "#7a6fd0",
  trousers: "#a39bd8",
  shoes: "#5d54ad",
  skin: "#9a6f5a",
  hair: "#3a2a33",
  hairstyle: "bun",
};
export const STUDENT: Outfit = {
  top: "#6cbcff",
  trim: "#ffffff",
  trousers: "#3583ec",
  shoes: "#dcecff",
  skin: "#cfa892",
  hair: "#4d3a38",
  hairstyle: "crop",
};

const SOLE = "#ffffff";

export function standardModel(outfit: Outfit): Object3D {
  const limbs = (["l", "r"] as const).flatMap((side) => [...arm(outfit, side), ...leg(outfit, side)]);
  const geometry = mergeGeometries([...trunk(outfit), ...head(outfit), ...limbs]);
  const mesh = new SkinnedMesh(geometry, new MeshStandardMaterial({ vertexColors: true, roughness: 0.7 }));
  const bones = BONES.map((bone) => {
    const node = new Bone();
    node.position.copy(restOf(bone));
    node.userData.tag = { bone, fix: [0, 0, 0, 1] } satisfies Tag;
    return node;
  });
  const model = new Group().add(mesh, ...bones);
  model.updateMatrixWorld();
  mesh.bind(new Skeleton(bones));
  return model;
}

function trunk({ top, trim, trousers, skin }: Outfit): BufferGeometry[] {
  const back: Chain = ["chest", ["spine", 1.21, 0.09], ["hips", 1.03, 0.07]];
  // biome-ignore format: a ring to a bracket
  const shirt = loft([
    [1.468, 0.045, 0.045, -0.006], [1.455, 0.085, 0.062, -0.008], [1.434, 0.158, 0.068, -0.006], [1.39, 0.19, 0.086],
    [1.33, 0.164, 0.104, 0.006], [1.26, 0.15, 0.108, 0.008], [1.18, 0.138, 0.099, 0.006], [1.1, 0.139, 0.099, 0.004],
    [1.01, 0.158, 0.108], [0.955, 0.17, 0.114, -0.004], [0.94, 0.15, 0.1, -0.004],
  ], 24);
  // biome-ignore format: a ring to a bracket
  const hem = loft([
    [0.96, 0.16, 0.104, -0.004], [0.945, 0.169, 0.112, -0.004], [0.922, 0.172, 0.112, -0.004], [0.915, 0.16, 0.1, -0.004],
  ], 24);
  // biome-ignore format: a ring to a bracket
  const seat = loft([
    [0.97, 0.13, 0.085], [0.92, 0.152, 0.096, -0.008], [0.87, 0.135, 0.08, -0.012], [0.82, 0.085, 0.052, -0.008],
    [0.79, 0.002, 0.002],
  ], 20);
  const neck = loft(
    [
      [1.57, 0.045],
      [1.52, 0.04],
      [1.48, 0.042],
      [1.44, 0.055],
    ],
    12,
  );
  const loop = (place: (across: number, along: number) => Vector3, radius: number) =>
    cord(
      [0, 1, 2, 3, 4, 5, 6, 7].map((step) => place(Math.sin((step * Math.PI) / 4), Math.cos((step * Math.PI) / 4))),
      radius,
      true,
    );
  const collar = loop((x, z) => new Vector3(0.056 * x, 1.462 - 0.008 * z, 0.054 * z - 0.002), 0.011);
  // An 8 on the chest tells front from back at a distance.
  const eight = [
    [1.333, 0.019],
    [1.289, 0.025],
  ].map(([middle = 0, radius = 0]) =>
    loop(
      (x, y) => new Vector3(radius * x, middle + radius * y, 0.113 - 0.13 * Math.max(middle + radius * y - 1.3, 0)),
      0.0058,
    ),
  );
  return [
    piece(shirt, top, back),
    piece(seat, trousers, ["hips"]),
    piece(neck, skin, ["head", ["neck", 1.53, 0.03], ["chest", 1.46, 0.02]]),
    ...[hem, collar, ...eight].map((geometry) => piece(geometry, trim, back)),
  ];
}

function arm({ top, trim, skin }: Outfit, side: "l" | "r"): BufferGeometry[] {
  const [upper, forearm, hand] = [`${side}_upper_arm`, `${side}_forearm`, `${side}_hand`] as const;
  const { x } = restOf(upper);
  const inwards = -Math.sign(x);
  // biome-ignore format: a ring to a bracket
  const sleeve = loft([
    ...dome(1.382, 0.053), [1.31, 0.053], [1.22, 0.048], [1.15, 0.044], [1.11, 0.043], [1.07, 0.044], [1.01, 0.043],
    [0.94, 0.038], [0.915, 0.034], [0.905, 0.026],
  ], 14);
  const fingers = [0.072, 0.084, 0.08, 0.064].map((length, finger) => {
    const at = (curl: number, along: number) =>
      new Vector3(inwards * curl, 0.79 - along * length, (0.026 - 0.0172 * finger) * (1 + 0.25 * along));
    return cord([at(0, 0), at(0.004, 0.55), at(0.016, 1)], 0.0092);
  });
  const thumb = cord(
    [
      new Vector3(0, 0.835, 0.016),
      new Vector3(inwards * 0.008, 0.808, 0.044),
      new Vector3(inwards * 0.014, 0.775, 0.056),
    ],
    0.0105,
  );
  const palm = loft(
    [
      [0.9, 0.023, 0.026],
      [0.865, 0.019, 0.024],
      [0.83, 0.019, 0.034],
      [0.795, 0.015, 0.038],
      [0.776, 0.01, 0.034],
      [0.77, 0.001, 0.02],
    ],
    12,
  );
  return [
    piece(sleeve, top, [upper, [forearm, 1.11, 0.035]]),
    // It keeps a tight bend round.
    piece(ball([0.04, 0.04, 0.04], [0, 1.11, 0]), top, [forearm]),
    piece(
      loft(
        [
          [0.915, 0.029],
          [0.9, 0.031],
          [0.882, 0.03],
          [0.878, 0.02],
        ],
        14,
      ),
      trim,
      [forearm],
    ),
    piece(palm, skin, [forearm, [hand, 0.86, 0.02]]),
    ...[...fingers, thumb].map((geometry) => piece(geometry, skin, [hand])),
  ].map((geometry) => geometry.translate(x, 0, 0));
}

function leg({ trousers, trim, shoes, skin }: Outfit, side: "l" | "r"): BufferGeometry[] {
  const [thigh, shin, foot] = [`${side}_thigh`, `${side}_shin`, `${side}_foot`] as const;
  // biome-ignore format: a ring to a bracket
  const joggers = loft([
    ...dome(0.92, 0.068), [0.83, 0.083, 0.089], [0.72, 0.079, 0.083], [0.62, 0.066, 0.07], [0.55, 0.06], [0.5, 0.058],
    [0.45, 0.057], [0.37, 0.058, 0.061, -0.005], [0.27, 0.051, 0.053, -0.003], [0.195, 0.046], [0.17, 0.04], [0.162, 0.03],
  ]);
  // Built upright with the toe at the top, then laid down: a ring's "forward" is its depth below the ankle.
  // biome-ignore format: a ring to a bracket
  const shoe = loft([
    [0.182, 0.002, 0.002, -0.024], [0.172, 0.026, 0.017, -0.028], [0.14, 0.042, 0.025, -0.032], [0.09, 0.046, 0.031, -0.037],
    [0.04, 0.043, 0.044, -0.05], [0, 0.041, 0.05, -0.057], [-0.04, 0.038, 0.046, -0.054], [-0.06, 0.024, 0.034, -0.048], [-0.066, 0.002, 0.002, -0.044],
  ], 14).rotateX(Math.PI / 2);
  const sole = loft(
    [
      [0.026, 0.04, 0.115],
      [0.022, 0.05, 0.13],
      [0.004, 0.051, 0.131],
      [0.001, 0.046, 0.125],
      [0.001, 0.002, 0.002],
    ],
    20,
  );
  return [
    piece(joggers, trousers, ["hips", [thigh, 0.9, 0.06], [shin, 0.5, 0.045]]),
    piece(ball([0.054, 0.054, 0.054], [0, 0.5, 0]), trousers, [shin]),
    piece(
      loft([
        [0.172, 0.034],
        [0.158, 0.037],
        [0.14, 0.035],
        [0.136, 0.026],
      ]),
      trim,
      [shin],
    ),
    piece(
      loft(
        [
          [0.15, 0.03],
          [0.11, 0.028],
          [0.06, 0.032],
        ],
        10,
      ),
      skin,
      [shin, [foot, 0.09, 0.03]],
    ),
    piece(shoe, shoes, [foot]),
    piece(sole.translate(0, 0, 0.058), SOLE, [foot]),
  ].map((geometry) => geometry.translate(restOf(thigh).x, 0, 0));
}
