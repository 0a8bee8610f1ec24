import { CanvasTexture, Group, Mesh, MeshBasicMaterial, PlaneGeometry, type Ray, SRGBColorSpace, Vector3 } from "three";
import { type Block, type Blocks, type Box, type Button, type Pen, paint } from "./paint";

/** A place on a panel's face. */
export interface Hit {
  panel: Panel;
  point: Vector3;
  /** The index of the button there, or -1. */
  button: number;
}

const QUAD = new PlaneGeometry().translate(0.5, -0.5, 0);
const PANELS_ORDER = 10;

/** Words and buttons on one quad, which hangs from the middle of its top edge and faces +z. */
export class Panel extends Group {
  buttons: Button[] = [];
  boxes: Box[] = [];
  /** In the canvas's pixels, with y up. */
  readonly face = new Group();

  private readonly pen = document.createElement("canvas").getContext("2d") as Pen;
  private readonly sheet = new Mesh(QUAD, new MeshBasicMaterial({ transparent: true, depthWrite: false }));
  private readonly glow = new Mesh(QUAD, new MeshBasicMaterial({ transparent: true, opacity: 0.25, depthTest: false }));
  private painted = "";

  constructor(width_px: number, width_m: number) {
    super();
    this.pen.canvas.width = width_px;
    this.face.scale.setScalar(width_m / width_px);
    this.face.position.x = -width_m / 2;
    this.add(this.face.add(this.sheet, this.glow));
    // The dancer's own avatar must never hide a button.
    this.sheet.material.depthTest = false;
    [this.sheet.renderOrder, this.glow.renderOrder] = [PANELS_ORDER, PANELS_ORDER + 1];
    this.visible = this.glow.visible = false;
  }

  /** With nothing to show, it is hidden. */
  show(given: Blocks = []): void {
    const blocks = given.filter(Boolean) as Block[];
    this.visible = blocks.length > 0;
    this.buttons = blocks.filter((block) => Array.isArray(block)).flat();
    const contents = JSON.stringify(blocks, (_, value) => (typeof value === "function" ? true : value));
    if (!this.visible || contents === this.painted) return;
    this.painted = contents;
    const { canvas } = this.pen;
    const { material, scale } = this.sheet;
    this.boxes = paint(this.pen, blocks);
    // A texture cannot change its size.
    if (!material.map || canvas.height !== scale.y) {
      material.map?.dispose();
      material.map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace, anisotropy: 4 });
    }
    material.map.needsUpdate = true;
    scale.set(canvas.width, canvas.height, 1);
  }

  light(button: number): void {
    const box = this.boxes[button];
    this.glow.visible = Boolean(box);
    if (!box) return;
    this.glow.position.set(box.x + 3, -box.y - 3, 0);
    this.glow.scale.set(box.width - 6, box.height - 6, 1);
  }

  hitBy(ray: Ray): Hit | undefined {
    const [from, to] = [ray.origin.clone(), ray.at(1, new Vector3())].map((end) => this.face.worldToLocal(end));
    if (!from || !to || from.z < 0 || to.z >= from.z) return undefined;
    return this.hitAt(from.lerp(to, from.z / (from.z - to.z)));
  }

  /** The place under a fingertip, and how far in front of it that is. */
  under(tip: Vector3): (Hit & { gap_m: number }) | undefined {
    const local = this.face.worldToLocal(tip.clone());
    const gap_m = local.z * this.face.scale.z;
    const hit = this.hitAt(local.setZ(0));
    return hit && { ...hit, gap_m };
  }

  private hitAt(local: Vector3): Hit | undefined {
    const holds = ({ x, y, width, height }: Box) =>
      local.x >= x && local.x <= x + width && -local.y >= y && -local.y <= y + height;
    const { width, height } = this.pen.canvas;
    if (!this.visible || !holds({ x: 0, y: 0, width, height })) return undefined;
    const button = this.boxes.findIndex((box, index) => this.buttons[index]?.press && holds(box));
    return { panel: this, point: this.face.localToWorld(local), button };
  }
}
