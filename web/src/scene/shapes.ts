/** Smooth closed shapes, and the colour and bones that they are given. Lengths are in metres. */

import {
  BufferAttribute,
  BufferGeometry,
  CatmullRomCurve3,
  Color,
  MathUtils,
  SplineCurve,
  Vector2,
  Vector3,
} from "three";
import { BONES, type BoneName } from "./pose";

type XYZ = [number, number, number];

/** `at` runs from the top (0) to the bottom (1), and round from the front towards +x. */
export function surface(rows: number, around: number, at: (down: number, angle: number) => Vector3): BufferGeometry {
  const [points, corners]: [Vector3[], number[]] = [[], []];
  for (let row = 0; row <= rows; row++) {
    for (let step = 0; step < around; step++) {
      points.push(at(row / rows, (2 * Math.PI * step) / around));
      const [here, next] = [row * around + step, row * around + ((step + 1) % around)];
      if (row < rows) corners.push(here, here + around, next, next, here + around, next + around);
    }
  }
  const geometry = new BufferGeometry().setFromPoints(points).setIndex(corners);
  geometry.computeVertexNormals();
  return geometry;
}

/** Height, half width, half depth, and how far forward its middle is. */
export type Ring = [number, number, number?, number?];

/** Through rings from the top down. */
export function loft(rings: Ring[], around = 16): BufferGeometry {
  const heights = new SplineCurve(rings.map(([y, , , z = 0]) => new Vector2(y, z)));
  const widths = new SplineCurve(rings.map(([, width, depth = width]) => new Vector2(width, depth)));
  return surface(2 * (rings.length - 1), around, (down, angle) => {
    const [{ x: y, y: z }, { x: width, y: depth }] = [heights.getPoint(down), widths.getPoint(down)];
    return new Vector3(width * Math.sin(angle), y, z + depth * Math.cos(angle));
  });
}

/** The rings of a round top, down to its middle. */
export function dome(y: number, radius: number): Ring[] {
  return [0.02, 0.5, 1, Math.PI / 2].map((polar) => [y + radius * Math.cos(polar), radius * Math.sin(polar)]);
}

export function ball(radii: XYZ, centre: XYZ = [0, 0, 0], around = 12): BufferGeometry {
  const at = (down: number, angle: number) =>
    new Vector3().setFromSphericalCoords(1, Math.PI * (0.002 + 0.996 * down), angle);
  return surface(Math.round(around * 0.67), around, at)
    .scale(...radii)
    .translate(...centre);
}

/** Along a curve, with round ends unless it is a loop. */
export function cord(points: Vector3[], radius: number, isLoop = false): BufferGeometry {
  const [curve, rows] = [new CatmullRomCurve3(points, isLoop), isLoop ? 16 : 8];
  const { normals, binormals } = curve.computeFrenetFrames(rows, isLoop);
  return surface(rows, 6, (down, angle) => {
    const row = Math.round(down * rows);
    const isTip = !isLoop && row % rows === 0;
    const girth = isTip ? radius / 20 : radius;
    const along = isLoop ? down : MathUtils.clamp((row - 1) / (rows - 2), 0, 1);
    return curve
      .getPointAt(along)
      .addScaledVector(curve.getTangentAt(along), isTip ? (row ? 0.8 : -0.8) * radius : 0)
      .addScaledVector(normals[row] as Vector3, girth * Math.cos(angle))
      .addScaledVector(binormals[row] as Vector3, -girth * Math.sin(angle));
  });
}

/** A bone, then each that takes over further down: at what height, and over what distance either side. */
export type Chain = [BoneName, ...[BoneName, number, number][]];

export function piece(geometry: BufferGeometry, colour: string, [top, ...joints]: Chain): BufferGeometry {
  const position = geometry.getAttribute("position");
  const [colours, bones, weights] = [3, 4, 4].map(
    (size) => new BufferAttribute(new Float32Array(size * position.count), size),
  ) as [BufferAttribute, BufferAttribute, BufferAttribute];
  const { r, g, b } = new Color(colour);
  for (let vertex = 0; vertex < position.count; vertex++) {
    colours.setXYZ(vertex, r, g, b);
    let left = 1;
    [top, ...joints.map(([bone]) => bone)].forEach((bone, slot) => {
      const next = joints[slot];
      const share = next ? MathUtils.smoothstep(position.getY(vertex), next[1] - next[2], next[1] + next[2]) : 1;
      bones.setComponent(vertex, slot, BONES.indexOf(bone));
      weights.setComponent(vertex, slot, left * share);
      left *= 1 - share;
    });
  }
  return geometry.setAttribute("color", colours).setAttribute("skinIndex", bones).setAttribute("skinWeight", weights);
}
