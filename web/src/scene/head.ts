/** The standard figure's head, face and hair. */

import { type BufferGeometry, MathUtils, SplineCurve, Vector2, Vector3 } from "three";
import type { Outfit } from "./body";
import { ball, cord, piece, surface } from "./shapes";

const CENTRE = new Vector3(0, 1.628, 0.012);
const [EYES, WHITE, LIPS] = ["#1b1d3a", "#ffffff", "#6e2f3a"];
// How far down the hair comes, in radians from the crown, at even steps from the brow round to the nape.
const HAIRLINES = {
  bun: [0.86, 0.98, 1.25, 1.55, 1.6, 2, 2.2, 2.25, 2.25],
  crop: [1.02, 1.02, 1.08, 1.6, 1.52, 1.9, 2.1, 2.15, 2.15],
};

/** `polar` is down from the crown, and `angle` round from the nose. */
function onSkull(polar: number, angle: number, out = 0): Vector3 {
  const { x, y, z } = new Vector3().setFromSphericalCoords(1, polar, angle);
  const jaw = Math.max(-y, 0) ** 2;
  const point = new Vector3(0.099 * x * (1 - 0.16 * jaw), 0.12 * y, 0.106 * z * (1 - 0.14 * jaw) + 0.026 * jaw);
  return point.setLength(point.length() + out).add(CENTRE);
}

export function head({ skin, hair, hairstyle, trim }: Outfit): BufferGeometry[] {
  const on = (radii: [number, number, number], polar: number, angle: number, out = 0) =>
    ball(radii, undefined, 10)
      .rotateY(angle)
      .translate(...onSkull(polar, angle, out).toArray());
  const line = (radius: number, ...points: [number, number][]) =>
    cord(
      points.map(([polar, angle]) => onSkull(polar, angle)),
      radius,
    );
  const shapes: [BufferGeometry, string][] = [
    [surface(16, 24, (down, angle) => onSkull(0.01 + 3.12 * down, angle)), skin],
    [on([0.012, 0.014, 0.014], 1.82, 0, -0.002), skin],
    [line(0.0032, [2.04, -0.3], [2.11, -0.15], [2.13, 0], [2.11, 0.15], [2.04, 0.3]), LIPS],
    [hairOf(hairstyle), hair],
  ];
  for (const side of [1, -1]) {
    shapes.push(
      [on([0.015, 0.024, 0.011], 1.72, side * 1.57, 0.002), skin],
      [on([0.0105, 0.0145, 0.005], 1.6, side * 0.39, -0.001), EYES],
      [on([0.0034, 0.0034, 0.002], 1.56, side * 0.39 + 0.03, 0.003), WHITE],
      [line(0.0034, [1.37, side * 0.23], [1.335, side * 0.4], [1.37, side * 0.57]), hair],
    );
  }
  if (hairstyle === "bun") {
    const bun = (geometry: BufferGeometry, out: number) =>
      geometry.rotateX(-0.75).translate(...onSkull(0.7, Math.PI, out).toArray());
    shapes.push([bun(ball([0.055, 0.048, 0.055], undefined, 14), 0.05), hair]);
    shapes.push([bun(ball([0.046, 0.014, 0.046]), 0.018), trim]);
  }
  return shapes.map(([geometry, colour]) => piece(geometry, colour, ["head"]));
}

function hairOf(style: Outfit["hairstyle"]): BufferGeometry {
  const hairline = new SplineCurve(HAIRLINES[style].map((polar) => new Vector2(polar, 0)));
  return surface(12, 32, (down, angle) => {
    const fromBrow = Math.min(angle, 2 * Math.PI - angle) / Math.PI;
    const front = 1 - MathUtils.smoothstep(fromBrow, 0.1, 0.45);
    const sweep = style === "crop" ? 0.3 * front * Math.sin(angle) : 0;
    const along = Math.min(down * 1.09, 1);
    const polar = 0.01 + along * (hairline.getPoint(fromBrow).x + sweep);
    const quiff = style === "crop" ? 0.02 * front * Math.sin(Math.PI * along ** 2) : 0;
    // The last row turns in to meet the skin.
    return onSkull(polar, angle, down === 1 ? -0.004 : 0.018 - 0.006 * polar + quiff);
  });
}
