import { Box3, type Camera, MathUtils, type Object3D, Plane, Raycaster, Vector2, Vector3 } from "three";

const REACH_M = 1.5;
const STEP_M = 0.1;
const BODY = new Box3(new Vector3(-0.4, 0, -0.4), new Vector3(0.4, 1.8, 0.4));
const KEY_STEPS: Partial<Record<string, [number, number]>> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Moves a figure about the floor, by a drag that starts on it or by the arrow keys. Home puts it back. */
export class Mover {
  private readonly listening = new AbortController();
  private grip?: { plane: Plane; at: Vector3 };

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly camera: Camera,
    private readonly figure: Object3D,
    /** How much of the canvas's width, from the left, shows the figure. */
    private readonly widthShare: () => number,
    private readonly onMove: () => void,
  ) {
    // Captured, so that a drag on the figure never reaches the orbit controls.
    const options = { signal: this.listening.signal, capture: true };
    canvas.tabIndex = 0;
    canvas.addEventListener("pointerdown", (event) => this.grab(event), options);
    canvas.addEventListener("pointermove", (event) => this.drag(event), options);
    canvas.addEventListener("lostpointercapture", () => (this.grip = undefined), options);
    canvas.addEventListener("touchmove", (event) => this.grip && event.preventDefault(), options);
    canvas.addEventListener("keydown", (event) => this.press(event), options);
  }

  dispose(): void {
    this.listening.abort();
  }

  private grab(event: PointerEvent): void {
    const at = this.rayOf(event).intersectBox(BODY.clone().translate(this.figure.position), new Vector3());
    if (!at) return;
    event.stopImmediatePropagation();
    this.canvas.setPointerCapture(event.pointerId);
    this.grip = { at, plane: new Plane().setFromNormalAndCoplanarPoint(this.towardsViewer, at) };
  }

  private drag(event: PointerEvent): void {
    const at = this.grip && this.rayOf(event).intersectPlane(this.grip.plane, new Vector3());
    if (!this.grip || !at) return;
    const moved = at.clone().sub(this.grip.at);
    this.grip.at = at;
    // The floor is seen almost edge on, so upwards stands for further away.
    this.moveBy(moved.addScaledVector(this.towardsViewer, -2 * moved.y));
  }

  private press(event: KeyboardEvent): void {
    const step = KEY_STEPS[event.key];
    if (!step && event.key !== "Home") return;
    event.preventDefault();
    event.stopPropagation();
    const near = this.towardsViewer.multiplyScalar(STEP_M);
    const right = new Vector3(near.z, 0, -near.x);
    this.moveBy(
      step ? right.multiplyScalar(step[0]).addScaledVector(near, step[1]) : this.figure.position.clone().negate(),
    );
  }

  private moveBy({ x, z }: Vector3): void {
    const place = this.figure.position;
    place.set(MathUtils.clamp(place.x + x, -REACH_M, REACH_M), 0, MathUtils.clamp(place.z + z, -REACH_M, REACH_M));
    this.onMove();
  }

  private get towardsViewer(): Vector3 {
    return this.camera.position.clone().setY(0).normalize();
  }

  private rayOf({ clientX, clientY }: PointerEvent) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    const at = new Vector2(
      (2 * (clientX - left)) / (width * this.widthShare()) - 1,
      1 - (2 * (clientY - top)) / height,
    );
    const caster = new Raycaster();
    caster.setFromCamera(at, this.camera);
    return caster.ray;
  }
}
