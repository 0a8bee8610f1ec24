/** The studio, the stage and the mirror. The dancer stands at the origin, and the front is -z. */

import {
  AdditiveBlending,
  BoxGeometry,
  CanvasTexture,
  Color,
  ConeGeometry,
  CylinderGeometry,
  Group,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  PlaneGeometry,
  RepeatWrapping,
  SphereGeometry,
  SRGBColorSpace,
  TorusGeometry,
} from "three";
import type { Pen } from "./paint";
import { merged, type Part } from "./shapes";

export const MIRROR_Z_M = -3;
const [WIDTH_M, HEIGHT_M, BACK_Z_M] = [9, 3.6, 4];
const [MIRROR_WIDTH_M, MIRROR_HEIGHT_M] = [7, 2.7];

const box = (size: [number, number, number], at: [number, number, number], colour: string): Part => [
  new BoxGeometry(...size).translate(...at),
  colour,
];
const steps = (first: number, last: number, step: number) =>
  Array.from({ length: Math.floor((last - first) / step + 1.001) }, (_, index) => first + index * step);
const glowing = (parts: Part[]) => merged(parts, new MeshBasicMaterial({ vertexColors: true }));

/** The studio goes on beyond its front wall as its own reflection, which costs far less than drawing it twice. */
export function studio(): Group {
  const [depth_m, middle_m] = [BACK_Z_M - MIRROR_Z_M, (BACK_Z_M + MIRROR_Z_M) / 2];
  const solid = [box([WIDTH_M, HEIGHT_M, 0.1], [0, HEIGHT_M / 2, BACK_Z_M], "#34407f")];
  const lit = [box([WIDTH_M, 0.1, depth_m], [0, HEIGHT_M, middle_m], "#e6e1d8")];
  for (const x of [-WIDTH_M / 2, WIDTH_M / 2]) {
    const rail = new CylinderGeometry(0.025, 0.025, 5.4, 8).rotateX(Math.PI / 2).translate(0.94 * x, 1.05, middle_m);
    solid.push(box([0.1, HEIGHT_M, depth_m], [x, HEIGHT_M / 2, middle_m], "#f3eee6"), [rail, "#a9794a"]);
    solid.push(box([0.14, 0.14, depth_m], [x, 0.07, middle_m], "#ffffff"));
    for (const z of steps(middle_m - 2, middle_m + 2, 2)) {
      solid.push(box([0.14, 1.7, 1.4], [x, 2.2, z], "#4b4d68"), box([0.3, 0.03, 0.03], [0.97 * x, 1.02, z], "#4b4d68"));
      for (const pane of [-0.33, 0.33]) lit.push(box([0.16, 1.58, 0.61], [x, 2.2, z + pane], "#cfe8ff"));
      lit.push(box([1.6, 0.14, 0.25], [x / 2, HEIGHT_M, z], "#ffffff"));
    }
  }
  const loop = (radius_m: number, y: number) =>
    new TorusGeometry(radius_m, 0.045, 6, 32).translate(0, y, BACK_Z_M - 0.1);
  lit.push([loop(0.26, 2.75), "#ff9d1c"], [loop(0.34, 2.11), "#4fa8f5"]);
  // Daylight fills a room more evenly than the lights that model the figures.
  const plaster = new MeshLambertMaterial({ vertexColors: true, color: new Color().setScalar(1.35) });
  const half = new Group().add(merged(solid, plaster), glowing(lit), boards(WIDTH_M, MIRROR_Z_M, BACK_Z_M, "#d9b382"));
  const reflection = half.clone();
  reflection.scale.z = -1;
  reflection.position.z = 2 * MIRROR_Z_M;
  const pier_m = (WIDTH_M - MIRROR_WIDTH_M) / 2;
  const wall = merged(
    [
      box([WIDTH_M, HEIGHT_M - MIRROR_HEIGHT_M, 0.04], [0, (HEIGHT_M + MIRROR_HEIGHT_M) / 2, MIRROR_Z_M], "#f3eee6"),
      ...[-1, 1].map((side) =>
        box(
          [pier_m, MIRROR_HEIGHT_M, 0.04],
          [(side * (WIDTH_M - pier_m)) / 2, MIRROR_HEIGHT_M / 2, MIRROR_Z_M],
          "#f3eee6",
        ),
      ),
    ],
    plaster,
  );
  return new Group().add(half, reflection, wall);
}

/** Seen from the boards, with the house beyond the footlights. */
export function stage(): Group {
  const edge_m = -7;
  const solid = [box([30, 0.1, 20], [0, -0.8, edge_m - 10], "#14142b"), box([16, 1.2, 0.3], [0, 6, edge_m], "#7d1630")];
  // Inside out. Over pass-through, whatever is not drawn shows the real room.
  const lit: Part[] = [[new SphereGeometry(30, 12, 8).scale(-1, 1, 1), "#0d0d20"]];
  const beams: Part[] = [];
  const fold = (x: number, z: number): Part => [new CylinderGeometry(0.2, 0.24, 7, 7).translate(x, 3.5, z), "#9c1f3d"];
  for (const x of steps(-7, 7, 0.35)) solid.push(fold(x, BACK_Z_M + 1));
  for (const z of steps(edge_m, BACK_Z_M + 1, 0.35)) solid.push(fold(-7, z), fold(7, z));
  for (const row of steps(0, 7, 1)) {
    for (const x of steps(-8.4, 8.4, 0.7).filter((each) => Math.abs(each) > 0.6)) {
      solid.push(box([0.56, 0.8, 0.15], [x, 0.42 * row - 0.3, edge_m - 2.5 - 1.2 * row], "#3c2a63"));
    }
  }
  for (const x of steps(-6, 6, 1))
    lit.push([new SphereGeometry(0.07, 8, 6).translate(x, 0.05, edge_m + 0.1), "#ffd9a0"]);
  for (const [index, x] of steps(-5, 5, 2).entries()) {
    const colour = index % 2 ? "#4fa8f5" : "#ff9d1c";
    lit.push([new SphereGeometry(0.16, 10, 8).translate(x, 5.2, edge_m + 0.5), colour]);
    const beam = new ConeGeometry(0.9, 5.6, 16, 1, true).translate(0, -2.8, 0).rotateX(-0.3);
    beams.push([beam.translate(x, 5.3, edge_m + 0.5), colour]);
  }
  const haze = { vertexColors: true, transparent: true, opacity: 0.07, blending: AdditiveBlending, depthWrite: false };
  const floor = boards(14, edge_m, BACK_Z_M + 1, "#5b4636");
  return new Group().add(merged(solid), glowing(lit), merged(beams, new MeshBasicMaterial(haze)), floor);
}

/** A frame and a faint glass. What it reflects stands behind it. */
export function mirror(): Group {
  const frame = merged([
    ...[0.02, MIRROR_HEIGHT_M].map((y) => box([MIRROR_WIDTH_M, 0.05, 0.06], [0, y, 0], "#4b4d68")),
    ...[-0.5, 0.5].map((x) =>
      box([0.05, MIRROR_HEIGHT_M, 0.06], [x * MIRROR_WIDTH_M, MIRROR_HEIGHT_M / 2, 0], "#4b4d68"),
    ),
  ]);
  const glass = new Mesh(
    new PlaneGeometry(MIRROR_WIDTH_M, MIRROR_HEIGHT_M).translate(0, MIRROR_HEIGHT_M / 2, 0),
    new MeshBasicMaterial({ color: "#bcd9f0", transparent: true, opacity: 0.1, depthWrite: false }),
  );
  return new Group().add(frame, glass).translateZ(MIRROR_Z_M);
}

function boards(width_m: number, front_m: number, back_m: number, colour: string): Mesh {
  const [planks, side_px, tile_m] = [16, 512, 2.4];
  const canvas = Object.assign(document.createElement("canvas"), { width: side_px, height: side_px });
  const pen = canvas.getContext("2d") as Pen;
  const plank_px = side_px / planks;
  for (let plank = 0; plank < planks; plank++) {
    const shade = new Color(colour).multiplyScalar(0.9 + 0.03 * ((plank * 5) % 7));
    pen.fillStyle = shade.getStyle();
    pen.fillRect(plank * plank_px, 0, plank_px, side_px);
    pen.fillStyle = shade.multiplyScalar(0.65).getStyle();
    pen.fillRect(plank * plank_px, 0, 1, side_px);
    pen.fillRect(plank * plank_px, (plank * 197) % side_px, plank_px, 1);
  }
  const map = new CanvasTexture(canvas);
  Object.assign(map, { wrapS: RepeatWrapping, wrapT: RepeatWrapping, colorSpace: SRGBColorSpace, anisotropy: 4 });
  map.repeat.set(width_m / tile_m, (back_m - front_m) / tile_m);
  const floor = new PlaneGeometry(width_m, back_m - front_m).rotateX(-Math.PI / 2);
  return new Mesh(floor.translate(0, 0, (front_m + back_m) / 2), new MeshBasicMaterial({ map }));
}
