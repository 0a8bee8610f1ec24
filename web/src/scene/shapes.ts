import {
  type BufferGeometry,
  CatmullRomCurve3,
  Group,
  LatheGeometry,
  type Material,
  MathUtils,
  Matrix4,
  Mesh,
  type Object3D,
  SphereGeometry,
  SplineCurve,
  Vector2,
  Vector3,
} from "three";

const UP = new Vector3(0, 1, 0);
const AROUND = 20;

export function solid(geometry: BufferGeometry, material: Material): Mesh {
  const mesh = new Mesh(geometry, material);
  mesh.castShadow = true;
  mesh.frustumCulled = false;
  return mesh;
}

export function ball(radius_m: number): BufferGeometry {
  return new SphereGeometry(radius_m, AROUND, 14);
}

/** Points the object's z along `forward`, with its y as near to `up` as that allows. */
export function orient(object: Object3D, forward: Vector3, up: Vector3): void {
  object.quaternion.setFromRotationMatrix(new Matrix4().lookAt(forward, new Vector3(), up));
}

/** A rounded limb between two points. `radii_m` are evenly spaced along it. */
export class Bone extends Group {
  private readonly shaft: Mesh;
  private readonly tip: Mesh;

  constructor(radii_m: [number, number, ...number[]], material: Material) {
    super();
    const outline = radii_m.map((radius_m, index) => new Vector2(radius_m, index / (radii_m.length - 1)));
    const shaft = new LatheGeometry(new SplineCurve(outline).getSpacedPoints(12), AROUND);
    this.shaft = solid(shaft, material);
    this.tip = solid(ball(radii_m.at(-1) ?? 0), material);
    this.add(solid(ball(radii_m[0]), material), this.shaft, this.tip);
  }

  join(from: Vector3 | undefined, to: Vector3 | undefined): void {
    this.visible = Boolean(from && to);
    if (!from || !to) return;
    const length_m = Math.max(from.distanceTo(to), 1e-3);
    this.position.copy(from);
    this.quaternion.setFromUnitVectors(UP, to.clone().sub(from).divideScalar(length_m));
    this.shaft.scale.y = this.tip.position.y = length_m;
  }
}

/** Rings from the bottom up: height (0 at the hips, 1 at the shoulders), half width and half depth in metres. */
export type Outline = [number, number, number][];

/** A piece of trunk that twists from the line of the hips to the line of the shoulders. */
export class Trunk extends Mesh {
  private readonly rings: Vector3[];

  constructor(outline: Outline, material: Material) {
    super(undefined, material);
    this.rings = new CatmullRomCurve3(outline.map((ring) => new Vector3(...ring))).getPoints(3 * (outline.length - 1));
    // The lathe only supplies the triangles: `span` places every vertex and normal.
    this.geometry = new LatheGeometry(
      this.rings.map(() => new Vector2()),
      AROUND,
    );
    this.castShadow = true;
    this.frustumCulled = false;
  }

  span(hips: Girdle | undefined, shoulders: Girdle | undefined): void {
    this.visible = Boolean(hips && shoulders);
    if (!hips || !shoulders) return;
    const up = shoulders.middle.clone().sub(hips.middle).normalize();
    const positions = this.geometry.getAttribute("position");
    const vertex = new Vector3();
    this.rings.forEach(({ x: height, y: width_m, z: depth_m }, ring) => {
      const middle = hips.middle.clone().lerp(shoulders.middle, height);
      const left = hips.left
        .clone()
        .lerp(shoulders.left, MathUtils.smoothstep(height, 0.1, 0.9))
        .normalize();
      const forward = left.clone().cross(up).setLength(depth_m);
      for (let step = 0; step <= AROUND; step++) {
        // Half a turn on, so that the seam runs down the back.
        const angle = (step / AROUND + 0.5) * 2 * Math.PI;
        vertex
          .copy(middle)
          .addScaledVector(left, width_m * Math.sin(angle))
          .addScaledVector(forward, Math.cos(angle));
        positions.setXYZ(step * this.rings.length + ring, vertex.x, vertex.y, vertex.z);
      }
    });
    positions.needsUpdate = true;
    this.geometry.computeVertexNormals();
  }
}

/** The middle of the hips or the shoulders, and the direction of the dancer's left. */
export interface Girdle {
  middle: Vector3;
  left: Vector3;
}

export function girdle(left: Vector3 | undefined, right: Vector3 | undefined): Girdle | undefined {
  return left && right && { middle: left.clone().lerp(right, 0.5), left: left.clone().sub(right).normalize() };
}
