import {
  BufferAttribute,
  Color,
  DoubleSide,
  FrontSide,
  type Material,
  Mesh,
  MeshDepthMaterial,
  type MeshStandardMaterial,
  type Object3D,
  SkinnedMesh,
} from "three";
import { BONES } from "./pose";

const HIGHLIGHT = "#ff9d1c";

const VERTEX = `attribute float limb; uniform vec2 limbs[${BONES.length}]; varying vec2 vLimb;
void main() { vLimb = limbs[int(limb + 0.5)];`;
const FRAGMENT = `uniform vec3 highlight; uniform float faded; uniform float ghost; varying vec2 vLimb;
void main() { if (vLimb.x < 0.5) discard;`;
const COLOUR = `#include <emissivemap_fragment>
float grey = sqrt(dot(diffuseColor.rgb, vec3(0.3, 0.5, 0.2)));
diffuseColor.rgb = mix(diffuseColor.rgb, grey * vec3(0.45, 0.65, 1.0), faded);
diffuseColor.rgb = mix(diffuseColor.rgb, highlight * min(0.3 + 2.0 * grey, 1.0), vLimb.y);
float rim = 1.0 - abs(dot(normal, normalize(vViewPosition)));
totalEmissiveRadiance += 0.2 * vLimb.y * highlight + 0.12 * pow(rim, 3.0) * vec3(0.7, 0.8, 1.0);
diffuseColor = mix(diffuseColor, vec4(vec3(0.6 + 0.4 * grey), diffuseColor.a * (0.3 + 0.7 * rim * rim)), ghost);`;

/** Hides and colours a model bone by bone in the shader, so that a model of one mesh stays one draw call. */
export class Paint {
  /** For each bone, whether it is shown and how much it is highlighted. */
  readonly limbs = new Float32Array(2 * BONES.length);
  /** Takes the colour out of the rest, for a model that may be orange itself. */
  readonly faded = { value: 0 };

  private readonly ghost = { value: 0 };
  private readonly coats: { mesh: Mesh; material: Material; wasTransparent: boolean }[] = [];

  constructor(model: Object3D) {
    model.traverse((mesh) => {
      if (!(mesh instanceof Mesh)) return;
      if (!mesh.geometry.hasAttribute("limb")) mesh.geometry.setAttribute("limb", limbsOf(mesh));
      const material = this.patched((mesh.material as MeshStandardMaterial).clone());
      this.coats.push({ mesh, material, wasTransparent: material.transparent });
      // Its bounds are those of the rest pose, which a dancer leaves at once.
      Object.assign(mesh, {
        material,
        customDepthMaterial: this.patched(new MeshDepthMaterial()),
        frustumCulled: false,
      });
    });
  }

  set isGhost(isGhost: boolean) {
    this.ghost.value = Number(isGhost);
    for (const { mesh, material, wasTransparent } of this.coats) {
      mesh.castShadow = !isGhost;
      material.transparent = isGhost || wasTransparent;
      // Where a limb is cut off, its inside closes the gap.
      material.side = isGhost ? FrontSide : DoubleSide;
      // A ghost in the very same pose lies over the other figure, and does not flicker through it.
      Object.assign(material, { polygonOffset: isGhost, polygonOffsetFactor: -2, needsUpdate: true });
    }
  }

  dispose(): void {
    for (const { mesh, material } of this.coats) {
      const skeleton = mesh instanceof SkinnedMesh ? mesh.skeleton : undefined;
      const textures = Object.values(material).filter((each) => each?.isTexture);
      for (const held of [material, mesh.customDepthMaterial, mesh.geometry, skeleton, ...textures]) held?.dispose();
    }
  }

  private patched(material: Material): Material {
    material.forceSinglePass = true;
    material.onBeforeCompile = (shader) => {
      const [limbs, highlight] = [{ value: this.limbs }, { value: new Color(HIGHLIGHT) }];
      Object.assign(shader.uniforms, { limbs, highlight, faded: this.faded, ghost: this.ghost });
      shader.vertexShader = shader.vertexShader.replace("void main() {", VERTEX);
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", FRAGMENT)
        .replace("#include <emissivemap_fragment>", COLOUR);
    };
    return material;
  }
}

/** The bone of the figure that moves each vertex most. */
function limbsOf(mesh: Mesh): BufferAttribute {
  const { position, skinIndex, skinWeight } = mesh.geometry.attributes;
  const limbs = new Float32Array(position?.count ?? 0).fill(limbAbove(mesh));
  if (mesh instanceof SkinnedMesh && skinIndex && skinWeight) {
    const [ofBone, weights] = [mesh.skeleton.bones.map(limbAbove), new Float32Array(BONES.length)];
    for (let vertex = 0; vertex < limbs.length; vertex++) {
      weights.fill(0);
      for (let slot = 0; slot < 4; slot++) {
        const limb = ofBone[skinIndex.getComponent(vertex, slot)] ?? 0;
        weights[limb] = (weights[limb] ?? 0) + skinWeight.getComponent(vertex, slot);
      }
      limbs[vertex] = weights.indexOf(Math.max(...weights));
    }
  }
  return new BufferAttribute(limbs, 1);
}

function limbAbove(node: Object3D | null): number {
  if (!node) return 0;
  return node.userData.tag ? BONES.indexOf(node.userData.tag.bone) : limbAbove(node.parent);
}
