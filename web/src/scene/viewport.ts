import { DirectionalLight, HemisphereLight, PerspectiveCamera, Scene, Spherical, WebGLRenderer } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

export const FLOOR_COLOUR = "#43477d";

/** A lit scene on a canvas, and a camera that a drag takes round it. */
export abstract class Viewport {
  protected readonly key = new DirectionalLight("#fff8ee", 2.2);
  protected readonly scene = litScene(this.key);
  protected readonly camera = new PerspectiveCamera(30, 1, 1, 12);
  protected readonly renderer: WebGLRenderer;
  protected readonly controls: OrbitControls;
  /** Where `viewFrom` puts the camera. */
  protected readonly eye = { distance_m: 5.5, fromAbove_rad: 1.43 };

  private readonly resizes = new ResizeObserver(() => this.fit());

  constructor(
    protected readonly canvas: HTMLCanvasElement,
    context: WebGL2RenderingContext,
  ) {
    this.renderer = new WebGLRenderer({ canvas, context, alpha: true });
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.enableZoom = this.controls.enablePan = false;
    this.controls.maxPolarAngle = Math.PI / 2;
    this.controls.minPolarAngle = 0.3;
    this.controls.rotateSpeed = 0.5;
    this.controls.addEventListener("change", () => this.draw());
    canvas.addEventListener("webglcontextrestored", () => this.draw());
    // A finger moving up or down still scrolls the page.
    canvas.style.touchAction = "pan-y";
    this.resizes.observe(canvas);
  }

  abstract draw(): void;

  /** 0 is from the audience. */
  viewFrom(turn_rad: number): void {
    this.camera.position.setFromSpherical(new Spherical(this.eye.distance_m, this.eye.fromAbove_rad, turn_rad));
    this.camera.position.add(this.controls.target);
    this.controls.update();
  }

  dispose(): void {
    this.resizes.disconnect();
    this.controls.dispose();
    this.renderer.dispose();
  }

  protected fit(): void {
    const { clientWidth, clientHeight } = this.canvas;
    this.renderer.setDrawingBufferSize(clientWidth, clientHeight, Math.min(devicePixelRatio, 2));
    this.draw();
  }
}

function litScene(key: DirectionalLight): Scene {
  key.position.set(1.5, 4, 3.6);
  key.castShadow = true;
  key.shadow.radius = 4;
  Object.assign(key.shadow.camera, { left: -1.6, right: 1.6, top: 2, bottom: -1.4, near: 2, far: 8 });
  const back = new DirectionalLight("#c9d2ff", 1.6);
  back.position.set(-3, 2.5, -3);
  return new Scene().add(new HemisphereLight("#ffffff", "#5a5690", 1.6), key, back);
}
