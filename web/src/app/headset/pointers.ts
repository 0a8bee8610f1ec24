/** Controllers and hands: how they are drawn, and what they point at, press and poke. */

import {
  CapsuleGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshLambertMaterial,
  Object3D,
  Ray,
  SphereGeometry,
  TorusGeometry,
  Vector3,
} from "three";
import { localNow_s } from "../dance/clock";
import { COLOURS } from "./paint";
import type { Hit, Panel } from "./panel";
import { merged, setPose } from "./shapes";

declare global {
  // Part of WebXR Hand Input, which @types/webxr lacks.
  interface XRFrame {
    fillPoses(spaces: XRSpace[], baseSpace: XRSpace, transforms: Float32Array): boolean;
  }
}

const HAND_JOINTS = 25;
const IDLE_RAY_M = 0.35;
// A finger presses by coming from in front of a button to just behind it.
const [NEAR_M, LIFTED_M, TOUCH_M, THROUGH_M] = [0.1, 0.02, 0.005, -0.06];
const [HOLD_S, HELD_WITHIN_M] = [0.7, 0.08];
const ON_TOP = { color: COLOURS.blue, transparent: true, depthTest: false };
const POINTERS_ORDER = 20;

export interface Surroundings {
  panels: Panel[];
  /** A press on no button. True if it was used. */
  onPress(pointer: Pointer): boolean;
  /** A press on nothing, and whether it has been held still. */
  onCall(isHeld: boolean): void;
  onButton(): void;
}

/** One controller or hand. Its ray is in the room. */
export class Pointer extends Group {
  readonly ray = new Ray();
  /** Looks along the ray. */
  readonly aim = new Object3D();
  hit?: Hit;
  isDown = false;
  pressed_s = 0;

  private readonly beam = new Mesh(
    new CylinderGeometry(0.0012, 0.002, 1, 5).rotateX(-Math.PI / 2).translate(0, 0, -0.5),
    new MeshBasicMaterial({ ...ON_TOP, opacity: 0.6 }),
  );
  private readonly dot = new Mesh(
    new SphereGeometry(0.005, 10, 6),
    new MeshBasicMaterial({ ...ON_TOP, color: "#fff" }),
  );
  private readonly body: Mesh;
  private readonly joints = new Float32Array(16 * HAND_JOINTS);
  private isPressed = false;
  private heldAt_m?: Vector3;
  private poised?: Hit;

  constructor(
    private readonly source: XRInputSource,
    private readonly around: Surroundings,
  ) {
    super();
    this.body = source.hand ? hand() : controller();
    this.add(this.aim.add(this.beam, this.dot), this.body);
    this.beam.renderOrder = this.dot.renderOrder = this.body.renderOrder = POINTERS_ORDER;
  }

  /** It acts at the next frame, when its pose is known. */
  press(at_s: number): void {
    this.isDown = this.isPressed = true;
    this.pressed_s = at_s;
  }

  release(): void {
    this.isDown = false;
  }

  update(frame: XRFrame, space: XRReferenceSpace, showsBeam: boolean): void {
    const isPressed = this.isPressed;
    [this.isPressed, this.hit] = [false, undefined];
    this.visible = follow(this.aim, frame.getPose(this.source.targetRaySpace, space));
    if (!this.visible) return;
    this.aim.updateWorldMatrix(true, false);
    this.ray.origin.set(0, 0, 0);
    this.ray.direction.set(0, 0, -1);
    this.ray.applyMatrix4(this.aim.matrixWorld);
    const tip = this.poseBody(frame, space);
    const touched = tip && this.poke(tip);
    this.hit = touched ?? this.around.panels.map((panel) => panel.hitBy(this.ray)).find(Boolean);
    const reach_m = this.hit?.point.distanceTo(this.ray.origin) ?? IDLE_RAY_M;
    this.beam.visible = !touched && showsBeam;
    this.dot.visible = !touched && Boolean(this.hit);
    this.dot.position.z = -reach_m;
    this.beam.scale.z = reach_m;
    if (isPressed) this.act();
    this.watchHold();
  }

  private act(): void {
    if (this.hit && this.hit.button >= 0) this.push(this.hit);
    else if (!this.around.onPress(this) && !this.hit) {
      this.heldAt_m = this.aim.position.clone();
      this.around.onCall(false);
    }
  }

  private watchHold(): void {
    if (!this.isDown || this.aim.position.distanceTo(this.heldAt_m ?? this.aim.position) > HELD_WITHIN_M) {
      this.heldAt_m = undefined;
    }
    if (!this.heldAt_m || localNow_s() - this.pressed_s < HOLD_S) return;
    this.heldAt_m = undefined;
    this.around.onCall(true);
  }

  private push({ panel, button }: Hit): void {
    const press = panel.buttons[button]?.press;
    if (!press) return;
    this.source.gamepad?.hapticActuators?.[0]?.pulse(0.3, 20);
    press();
    this.around.onButton();
  }

  private poke(tip: Vector3): Hit | undefined {
    const near = this.around.panels
      .map((panel) => panel.under(tip))
      .find((each) => each && each.gap_m < NEAR_M && each.gap_m > THROUGH_M);
    if (!near || near.gap_m > LIFTED_M) this.poised = near;
    else if (near.gap_m < TOUCH_M && this.poised) {
      if (this.poised.panel === near.panel) this.push(near);
      this.poised = undefined;
    }
    return near;
  }

  /** Gives a hand's index fingertip. */
  private poseBody(frame: XRFrame, space: XRReferenceSpace): Vector3 | undefined {
    const { hand, gripSpace } = this.source;
    if (!(hand && this.body instanceof InstancedMesh)) {
      this.body.visible = follow(this.body, gripSpace && frame.getPose(gripSpace, space));
      return undefined;
    }
    this.body.visible = frame.fillPoses([...hand.values()], space, this.joints);
    if (!this.body.visible) return undefined;
    this.body.instanceMatrix.copyArray(this.joints).needsUpdate = true;
    const tip = new Matrix4().fromArray(this.joints, 16 * [...hand.keys()].indexOf("index-finger-tip"));
    return this.localToWorld(new Vector3().setFromMatrixPosition(tip));
  }
}

/** False while it is not tracked. */
export function follow(object: Object3D, pose: XRPose | null | undefined): boolean {
  if (pose) setPose(object, new Matrix4().fromArray(pose.transform.matrix));
  return Boolean(pose);
}

function hand(): Mesh {
  const bone = new CapsuleGeometry(0.008, 0.016, 3, 8).rotateX(Math.PI / 2).translate(0, 0, -0.006);
  const mesh = new InstancedMesh(bone, new MeshLambertMaterial({ color: "#dcecff", transparent: true }), HAND_JOINTS);
  mesh.frustumCulled = false;
  return mesh;
}

function controller(): Mesh {
  return merged(
    [
      [new CapsuleGeometry(0.017, 0.08, 4, 12).rotateX(Math.PI / 2), COLOURS.paper],
      [new TorusGeometry(0.028, 0.006, 6, 20).translate(0, 0, -0.055), COLOURS.blue],
    ],
    new MeshLambertMaterial({ vertexColors: true, transparent: true }),
  );
}
