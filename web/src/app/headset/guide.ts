import { CatmullRomCurve3, Group, Mesh, MeshBasicMaterial, TubeGeometry, Vector3 } from "three";
import { Figure, TEACHER } from "../../scene/figure";
import { walking } from "../../scene/guide";
import { headsetWords } from "../../text/headset";
import { COLOURS, say } from "./paint";
import { Panel } from "./panel";
import { shade } from "./scenery";
import { discard } from "./shapes";

const REACH_M = 1.25;
const PACE_M_PER_S = 0.6;
// Long enough to read its sign.
const WAITS_S = 3;
const POINTS = 36;

/**
 * A trefoil, from its tip straight ahead of the origin. A lap turns the walker twice round and crosses the floor from three sides:
 * turning averages out the pose network's bias, and width fixes the room.
 */
const trefoil = () =>
  Array.from({ length: POINTS }, (_, point) => {
    const angle = Math.PI + (2 * Math.PI * point) / POINTS;
    const [x, z] = [Math.sin(angle) + 2 * Math.sin(2 * angle), Math.cos(angle) - 2 * Math.cos(2 * angle)];
    return new Vector3(x, 0, z).multiplyScalar(REACH_M / 3);
  });

/** The figure that a calibration's walker follows, with its path on the floor and the rig's guidance over its head. */
export class Guide extends Group {
  readonly path = new CatmullRomCurve3(trefoil(), true);

  private readonly figure = new Figure(TEACHER);
  private readonly sign = new Panel(640, 0.75);
  private readonly walker = new Group().add(this.figure, shade(), this.sign);
  private started_s?: number;

  constructor() {
    super();
    const line = new Mesh(new TubeGeometry(this.path, 144, 0.012, 4), new MeshBasicMaterial({ color: COLOURS.orange }));
    this.add(line, this.walker);
  }

  update(time_s: number, head_m: Vector3, guidance: string): void {
    const { path, sign, walker } = this;
    this.started_s ??= time_s;
    const walked_m = PACE_M_PER_S * Math.max(time_s - this.started_s - WAITS_S, 0);
    const share = (walked_m / path.getLength()) % 1;
    const { x, z } = path.getTangentAt(share);
    path.getPointAt(share, walker.position);
    walker.rotation.y = Math.atan2(x, z);
    this.figure.strike(walking(walked_m));
    sign.position.y = 2.2;
    sign.lookAt(head_m);
    sign.show([say("headline", headsetWords.calibration.follow), say("warning", guidance)]);
  }

  dispose(): void {
    this.figure.removeFromParent().dispose();
    discard(this);
  }
}
