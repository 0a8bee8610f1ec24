import {
  CylinderGeometry,
  DirectionalLight,
  HemisphereLight,
  MathUtils,
  Mesh,
  MeshLambertMaterial,
  PerspectiveCamera,
  Scene,
  Spherical,
  WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Figure, STUDENT, TEACHER } from "./figure";
import { Mover } from "./mover";

const DISTANCE_M = 5.5;
const EYE_FROM_ABOVE_RAD = 1.43;
// The least that each half shows: room for arms overhead, and for arms out wide.
const FRAMINGS = {
  whole_body: { middle_m: 1, height_m: 2.74, width_m: 2.2, hasFloor: true },
  upper_body: { middle_m: 1.45, height_m: 1.55, width_m: 1.4, hasFloor: false },
};
type Framing = (typeof FRAMINGS)[keyof typeof FRAMINGS];

export type Layout = "side_by_side" | "overlaid" | "teacher";

/** Two figures on a canvas, seen through one camera so that they stay comparable from any side. */
export class Stage {
  readonly teacher = new Figure(TEACHER);
  readonly student = new Figure(STUDENT);

  private readonly scene = litScene().add(this.teacher, this.student);
  private readonly floor = floor();
  private shown: Layout = "side_by_side";
  private mover?: Mover;
  private readonly camera = new PerspectiveCamera(30, 1, 1, 12);
  private readonly renderer: WebGLRenderer;
  private readonly controls: OrbitControls;
  private readonly resizes = new ResizeObserver(() => this.fit());

  /** Null where the browser has no WebGL. */
  static create(canvas: HTMLCanvasElement, framing: keyof typeof FRAMINGS): Stage | null {
    const context = canvas.getContext("webgl2", { antialias: true });
    return context && new Stage(canvas, context, FRAMINGS[framing]);
  }

  private constructor(
    private readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
    private readonly framing: Framing,
  ) {
    if (framing.hasFloor) this.scene.add(this.floor);
    this.renderer = new WebGLRenderer({ canvas, context, alpha: true });
    this.renderer.shadowMap.enabled = framing.hasFloor;
    this.renderer.setScissorTest(true);
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.enableZoom = this.controls.enablePan = false;
    this.controls.maxPolarAngle = Math.PI / 2;
    this.controls.minPolarAngle = 0.3;
    this.controls.rotateSpeed = 0.5;
    this.controls.target.set(0, framing.middle_m, 0);
    this.controls.addEventListener("change", () => this.draw());
    canvas.addEventListener("webglcontextrestored", () => this.draw());
    // A finger moving up or down still scrolls the page.
    canvas.style.touchAction = "pan-y";
    this.resizes.observe(canvas);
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

  /** 0 is from the audience. */
  viewFrom(turn_rad: number): void {
    this.camera.position.setFromSpherical(new Spherical(DISTANCE_M, EYE_FROM_ABOVE_RAD, turn_rad));
    this.camera.position.add(this.controls.target);
    this.controls.update();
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

  dispose(): void {
    this.resizes.disconnect();
    this.controls.dispose();
    this.mover?.dispose();
    for (const held of [this.teacher, this.student, this.renderer]) held.dispose();
  }

  private get views(): [Figure, ...Figure[]][] {
    if (this.shown === "side_by_side") return [[this.teacher], [this.student]];
    return [this.shown === "overlaid" ? [this.student, this.teacher] : [this.teacher]];
  }

  private fit(): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.camera.aspect = clientWidth / this.views.length / clientHeight;
    const height_m = Math.max(this.framing.height_m, this.framing.width_m / this.camera.aspect);
    this.camera.fov = MathUtils.radToDeg(2 * Math.atan(height_m / 2 / DISTANCE_M));
    this.camera.updateProjectionMatrix();
    this.draw();
  }
}

function litScene(): Scene {
  const key = new DirectionalLight("#fff8ee", 2.2);
  key.position.set(1.5, 4, 3.6);
  key.castShadow = true;
  key.shadow.radius = 4;
  Object.assign(key.shadow.camera, { left: -1.6, right: 1.6, top: 2, bottom: -1.4, near: 2, far: 8 });
  const back = new DirectionalLight("#c9d2ff", 1.6);
  back.position.set(-3, 2.5, -3);
  return new Scene().add(new HemisphereLight("#ffffff", "#5a5690", 1.6), key, back);
}

function floor(): Mesh {
  const disc = new Mesh(new CylinderGeometry(0.85, 0.85, 0.04, 64), new MeshLambertMaterial({ color: "#43477d" }));
  disc.receiveShadow = true;
  return disc;
}
