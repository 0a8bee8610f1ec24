import { Group, Object3D, Quaternion, Vector3 } from "three";
import { BONES, type BoneName, isSeen, PLACES, type Pose, parentOf, restOf, rotationAt, sizeOf } from "./pose";

/** On the nodes of a model that stand for the figure's bones, as `userData.tag`. */
export interface Tag {
  bone: BoneName;
  /** From the model's rest pose to the figure's. */
  fix: number[];
}

interface Joint {
  node: Object3D;
  channel: number;
  parent?: Joint;
  /** The node's own rotation, and its place from its parent, in the figure's rest pose. */
  rest: Quaternion;
  offset: Vector3;
  turn: Quaternion;
}

const THIGH_M = restOf("l_thigh").distanceTo(restOf("l_shin"));
const SIDES = (["l", "r"] as const).map((side) => ({
  thigh: `${side}_thigh` as const,
  shin: `${side}_shin` as const,
  foot: `${side}_foot` as const,
  socket: restOf(`${side}_thigh`).sub(restOf("hips")),
}));
const [hips, step] = [new Vector3(), new Vector3()];

/**
 * Poses a model that stands on the floor facing +z, with legs of the figure's length.
 * Its hips, knees and ankles are put where the figure's are, so its feet are planted whatever its build.
 */
export class Puppet extends Group {
  private readonly joints = {} as Record<BoneName, Joint>;
  private readonly ankleRise_m: number;

  constructor(model: Object3D) {
    super();
    this.add(model).updateMatrixWorld(true);
    const nodes = new Map<BoneName, Object3D>();
    model.traverse((node) => node.userData.tag && nodes.set(node.userData.tag.bone, node));
    // Side by side under the puppet, so that a pose's rotations apply as they are.
    for (const node of nodes.values()) this.attach(node);
    for (const bone of BONES) this.joints[bone] = this.joint(bone, nodes.get(bone));
    const { l_thigh, r_thigh, l_foot } = this.joints;
    this.joints.hips.offset.sub(l_thigh.node.position.clone().lerp(r_thigh.node.position, 0.5));
    this.ankleRise_m = l_foot.node.position.y - restOf("l_foot").y;
  }

  /** A bone that is unseen goes with its parent. */
  strike(pose: Pose): void {
    const size = sizeOf(pose);
    this.scale.setScalar(size);
    this.position.y = size * this.ankleRise_m;
    hips.fromArray(pose, PLACES.hips).divideScalar(size);
    for (const bone of BONES) {
      const { node, channel, parent, rest, offset, turn } = this.joints[bone];
      if (isSeen(pose, channel)) turn.fromArray(pose, channel).normalize();
      else if (parent) turn.copy(parent.turn);
      else turn.fromArray(pose, this.joints.chest.channel).normalize();
      node.quaternion.multiplyQuaternions(turn, rest);
      node.position.copy(offset).applyQuaternion((parent ?? this.joints.hips).turn);
      node.position.add(parent?.node.position ?? hips);
    }
    for (const side of SIDES) {
      if (!isSeen(pose, PLACES[side.foot])) continue;
      const [thigh, shin, foot] = [this.joints[side.thigh], this.joints[side.shin], this.joints[side.foot]];
      thigh.node.position.copy(side.socket).applyQuaternion(this.joints.hips.turn).add(hips);
      foot.node.position.fromArray(pose, PLACES[side.foot]).divideScalar(size);
      // What the leg was stretched by is shared between the thigh and the shin.
      const knee = shin.node.position.lerpVectors(thigh.node.position, foot.node.position, 0.5);
      knee.add(step.set(0, -THIGH_M / 2, 0).applyQuaternion(thigh.turn));
      knee.add(step.set(0, THIGH_M / 2, 0).applyQuaternion(shin.turn));
    }
  }

  /** A model may have no spine or neck. */
  private joint(bone: BoneName, found: Object3D | undefined): Joint {
    const parentBone = parentOf(bone);
    const parent = parentBone ? this.joints[parentBone] : undefined;
    const node = found ?? new Object3D();
    if (!found && parent) node.position.copy(parent.node.position);
    const offset = node.position.clone();
    if (parent) offset.sub(parent.node.position).applyQuaternion(fixOf(parent.node));
    return {
      node,
      channel: rotationAt(bone),
      parent,
      rest: fixOf(node).multiply(node.quaternion),
      offset,
      turn: new Quaternion(),
    };
  }
}

function fixOf(node: Object3D): Quaternion {
  return new Quaternion().fromArray(node.userData.tag?.fix ?? [0, 0, 0, 1]);
}
