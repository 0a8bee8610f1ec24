/** The session and its frames. The scene is the rig's room, and the headset's own space is placed within it. */

import {
  DirectionalLight,
  Group,
  HemisphereLight,
  Matrix4,
  Object3D,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from "three";
import { HeadsetSpace } from "./alignment";
import type { Blocks } from "./paint";
import { Panel } from "./panel";
import { follow, Pointer, type Surroundings } from "./pointers";
import { Scenery } from "./scenery";
import { discard, floorUnder, setPose } from "./shapes";

const REPAINT_EVERY_S = 0.15;
const PUT_AWAY_AFTER_S = 4;

/** What the panels within reach show. */
export type Layout = Partial<Record<"board" | "desk" | "left" | "right", Blocks>>;

/** One step of a visit. */
export interface Screen {
  /** Stands on the dance floor, whose front is -z. */
  readonly things?: Object3D;
  /** The panels keep out of the way meanwhile. */
  readonly isDancing?: boolean;
  layout(): Layout;
  update?(): void;
  /** A press on no button. True if it was used. */
  onPress?(pointer: Pointer): boolean;
  /** The headset was taken off, or the session ended. */
  pause?(): void;
  dispose?(): void;
}

export class World implements Surroundings {
  readonly space = new HeadsetSpace();
  /** In the headset's space. */
  readonly head = new Object3D();
  readonly scenery = new Scenery();
  readonly pointers = new Map<XRInputSource, Pointer>();
  /** When this frame will be seen, on the page's clock. */
  time_s = 0;
  /** False while the headset has lost the room. It still gives a pose then, whose position is a guess. */
  isTracked = false;
  session?: XRSession;
  onFrame?: () => void;

  private readonly slots = {
    board: placed(new Panel(1024, 0.7), [0, 0.14, -0.72], -0.1),
    desk: placed(new Panel(1024, 0.66), [0, -0.38, -0.66], -0.7),
    left: placed(new Panel(760, 0.62), [-0.64, 0.26, -0.8], 0, 0.7),
    right: placed(new Panel(760, 0.62), [0.64, 0.26, -0.8], 0, -0.7),
  };
  readonly panels = Object.values(this.slots);
  private readonly dock = new Group().add(...this.panels);
  private readonly renderer = new WebGLRenderer({ antialias: true, alpha: true });
  private readonly camera = new PerspectiveCamera(70, 1, 0.05, 60);
  private readonly scene = new Scene();
  private screen: Screen = { layout: () => ({}) };
  /** Until the next frame: the origin has moved, to this pose in the old space if the browser knows it. */
  private newOrigin?: XRRigidTransform | "unknown" | "entered";
  private isCalled = false;
  private painted_s = 0;
  private used_s = 0;
  private wasDancing = false;

  constructor() {
    const sun = new DirectionalLight("#fff8ee", 1.5);
    sun.position.set(1.5, 4, 2.5);
    this.scenery.add(sun, sun.target);
    this.scene.add(new HemisphereLight("#ffffff", "#b0a8c0", 2), this.scenery, this.space);
    this.space.add(this.camera, this.head, this.dock);
    this.renderer.xr.enabled = true;
    this.renderer.xr.addEventListener("sessionend", () => this.onEnd());
    this.renderer.xr.setAnimationLoop((time_ms, frame) => this.draw(time_ms, frame));
  }

  /** The head's place in the room. */
  get head_m(): Vector3 {
    return this.head.getWorldPosition(new Vector3());
  }

  async enter(session: XRSession): Promise<void> {
    [this.session, this.newOrigin] = [session, "entered"];
    this.scenery.canSeeThrough = (session.environmentBlendMode ?? "opaque") !== "opaque";
    // A tap, or a pinch where the eyes point, is a source of its own that begins with its press.
    session.addEventListener("selectstart", (event) => this.pointerOf(event.inputSource).press(event.timeStamp / 1000));
    session.addEventListener("selectend", (event) => this.pointers.get(event.inputSource)?.release());
    session.addEventListener("visibilitychange", () => session.visibilityState !== "visible" && this.screen.pause?.());
    // The edges are where the teacher often is.
    this.renderer.xr.setFoveation(0.3);
    await this.renderer.xr.setSession(session);
    this.renderer.xr.getReferenceSpace()?.addEventListener("reset", (event) => {
      this.newOrigin = this.newOrigin === "entered" ? "entered" : (!this.newOrigin && event.transform) || "unknown";
    });
  }

  /** In place of the last, with its panels in front of the wearer. */
  open(screen: Screen): void {
    this.screen.things?.removeFromParent();
    this.screen.dispose?.();
    [this.screen, this.scenery.wantsMirror] = [screen, false];
    if (screen.things) this.scenery.add(screen.things);
    [this.isCalled, this.painted_s] = [true, 0];
  }

  /** For a room whose place is not known: puts the wearer in its middle, facing the front. */
  centre(): void {
    this.scenery.updateMatrix();
    this.space.assume(this.head, this.scenery.matrix);
  }

  async dispose(): Promise<void> {
    this.open({ layout: () => ({}) });
    await this.session?.end();
    discard(this.scene);
    this.renderer.dispose();
  }

  onPress(pointer: Pointer): boolean {
    return this.screen.onPress?.(pointer) ?? false;
  }

  /** A dancing hand pinches by accident, so then it takes a held press. */
  onCall(isHeld: boolean): void {
    this.isCalled ||= isHeld || !this.screen.isDancing;
  }

  onButton(): void {
    this.painted_s = 0;
  }

  private draw(time_ms: number, frame: XRFrame): void {
    const space = this.renderer.xr.getReferenceSpace();
    const before = this.newOrigin && floorUnder(this.head);
    const pose = space && frame.getViewerPose(space);
    if (!space || !follow(this.head, pose)) return;
    this.isTracked = !pose?.emulatedPosition;
    const time_s = (frame.predictedDisplayTime || time_ms) / 1000;
    this.space.creep(Math.max(time_s - this.time_s, 0));
    this.time_s = time_s;
    if (before) this.keepRoom(before);
    this.point(frame, space);
    this.onFrame?.();
    this.screen.update?.();
    this.scenery.update(this.space.isAligned);
    this.showPanels();
    this.renderer.render(this.scene, this.camera);
  }

  private keepRoom(headBefore: Matrix4): void {
    const { newOrigin, space } = this;
    [this.newOrigin, this.isCalled] = [undefined, true];
    if (!space.isPinned) this.centre();
    else if (typeof newOrigin === "object") space.moveOrigin(new Matrix4().fromArray(newOrigin.matrix));
    else {
      // A head moves little between two frames, so its jump is the origin's. The cameras then check that.
      if (newOrigin === "unknown") space.moveOrigin(headBefore.multiply(floorUnder(this.head).invert()));
      space.forget();
    }
  }

  private point(frame: XRFrame, space: XRReferenceSpace): void {
    const sources = [...frame.session.inputSources];
    this.dropPointers(sources);
    for (const source of sources) this.pointerOf(source).update(frame, space, this.dock.visible);
    const hits = [...this.pointers.values()].flatMap((pointer) => pointer.hit ?? []);
    for (const panel of this.panels) panel.light(hits.find((hit) => hit.panel === panel)?.button ?? -1);
    if (hits.length) this.used_s = this.time_s;
  }

  private pointerOf(source: XRInputSource): Pointer {
    const pointer = this.pointers.get(source) ?? new Pointer(source, this);
    if (!pointer.parent) this.space.add(pointer);
    this.pointers.set(source, pointer);
    return pointer;
  }

  private dropPointers(kept: XRInputSource[]): void {
    for (const [source, pointer] of this.pointers) {
      if (kept.includes(source)) continue;
      pointer.release();
      discard(pointer);
      this.pointers.delete(source);
    }
  }

  private showPanels(): void {
    const { dock, time_s } = this;
    const isDancing = Boolean(this.screen.isDancing);
    const wasShown = dock.visible;
    if (isDancing && (!this.wasDancing || time_s - this.used_s > PUT_AWAY_AFTER_S)) dock.visible = false;
    if ((this.isCalled && (this.wasDancing || !isDancing)) || (!isDancing && !wasShown)) {
      setPose(dock, floorUnder(this.head));
      [dock.position.y, dock.visible, this.used_s] = [this.head.position.y, true, time_s];
    }
    [this.isCalled, this.wasDancing] = [false, isDancing];
    if (dock.visible === wasShown && time_s - this.painted_s < REPAINT_EVERY_S) return;
    this.painted_s = time_s;
    const layout = dock.visible ? this.screen.layout() : {};
    for (const [slot, panel] of Object.entries(this.slots)) panel.show(layout[slot as keyof Layout]);
  }

  private onEnd(): void {
    this.session = undefined;
    this.dropPointers([]);
    this.screen.pause?.();
  }
}

export function placed(panel: Panel, at_m: [number, number, number], tilt_rad = 0, turn_rad = 0): Panel {
  panel.position.set(...at_m);
  panel.rotation.set(tilt_rad, turn_rad, 0, "YXZ");
  return panel;
}
