import { CylinderGeometry, MathUtils, Mesh, MeshLambertMaterial } from "three";
import { Figure, STUDENT, TEACHER } from "./figure";
import { Mover } from "./mover";
import { FLOOR_COLOUR, Viewport } from "./viewport";

// The least that each half shows: room for arms overhead, and for arms out wide.
export const FRAMINGS = {
  whole_body: { middle_m: 1, height_m: 2.74, width_m: 2.2, hasFloor: true },
  upper_body: { middle_m: 1.45, height_m: 1.55, width_m: 1.4, hasFloor: false },
};
type Framing = (typeof FRAMINGS)[keyof typeof FRAMINGS];

export type Layout = "side_by_side" | "overlaid" | "teacher";

/** Two figures on a canvas, seen through one camera so that they stay comparable from any side. */
export class Stage extends Viewport {
  readonly teacher = new Figure(TEACHER);
  readonly student = new Figure(STUDENT);

  private readonly floor = floor();
  private readonly framing: Framing;
  private shown: Layout = "side_by_side";
  private mover?: Mover;

  constructor(canvas: HTMLCanvasElement, context: WebGL2RenderingContext, framing: keyof typeof FRAMINGS) {
    super(canvas, context);
    this.framing = FRAMINGS[framing];
    this.scene.add(this.teacher, this.student);
    if (this.framing.hasFloor) this.scene.add(this.floor);
    this.renderer.shadowMap.enabled = this.framing.hasFloor;
    this.renderer.setScissorTest(true);
    this.controls.target.set(0, this.framing.middle_m, 0);
    this.viewFrom(0);
  }

  set layout(layout: Layout) {
    this.shown = layout;
    this.teacher.isGhost = layout === "overlaid";
    this.fit();
  }

  /** As in a studio's mirror. */
  set mirrored(mirrored: boolean) {
    this.teacher.scale.x = this.student.scale.x = mirrored ? -1 : 1;
    this.draw();
  }

  /** From now on the teacher can be dragged, or moved by the arrow keys while the canvas has the focus. */
  letTeacherMove(): void {
    const widthShare = () => 1 / this.views.length;
    this.mover ??= new Mover(this.canvas, this.camera, this.teacher, widthShare, () => this.draw());
  }

  draw(): void {
    const [width, height] = [this.canvas.clientWidth / this.views.length, this.canvas.clientHeight];
    this.views.forEach((figures, column) => {
      for (const figure of [this.teacher, this.student]) figure.visible = figures.includes(figure);
      this.floor.position.copy(figures[0].position).setY(-0.02);
      this.renderer.setViewport(column * width, 0, width, height);
      this.renderer.setScissor(column * width, 0, width, height);
      this.renderer.render(this.scene, this.camera);
    });
  }

  override dispose(): void {
    for (const held of [this.mover, this.teacher, this.student]) held?.dispose();
    super.dispose();
  }

  private get views(): [Figure, ...Figure[]][] {
    if (this.shown === "side_by_side") return [[this.teacher], [this.student]];
    return [this.shown === "overlaid" ? [this.student, this.teacher] : [this.teacher]];
  }

  protected override fit(): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.camera.aspect = clientWidth / this.views.length / clientHeight;
    const height_m = Math.max(this.framing.height_m, this.framing.width_m / this.camera.aspect);
    this.camera.fov = MathUtils.radToDeg(2 * Math.atan(height_m / 2 / this.eye.distance_m));
    this.camera.updateProjectionMatrix();
    super.fit();
  }
}

function floor(): Mesh {
  const disc = new Mesh(new CylinderGeometry(0.85, 0.85, 0.04, 64), new MeshLambertMaterial({ color: FLOOR_COLOUR }));
  disc.receiveShadow = true;
  return disc;
}
