import { Group, type Matrix4 } from "three";
import { danceWords } from "../../text/dance";
import { headsetWords } from "../../text/headset";
import { type Api, call, Refusal } from "../api";
import { sleep } from "../dance/clock";
import { RigWatch } from "../dance/rig";
import { CameraStands } from "./cameras";
import { Guide } from "./guide";
import { type Blocks, type Button, say } from "./paint";
import type { Pointer } from "./pointers";
import { floorUnder, setPose } from "./shapes";
import { loadFloorPlan, Tether } from "./tether";
import { Errand } from "./widgets";
import type { Layout, Screen, World } from "./world";

const words = headsetWords.calibration;
const ASK_EVERY_S = 1;

/** The walk behind the guide, its verdict, and the cameras to adjust. */
export class Calibration implements Screen {
  readonly things = new Group();

  private readonly rig: RigWatch;
  private readonly tether: Tether;
  private readonly errand = new Errand();
  private guide?: Guide;
  private cameras?: CameraStands;
  private verdict = "";
  private isRefused = false;
  private hasEnded = false;

  constructor(
    private readonly world: World,
    private readonly rig_id: string,
    private plan: Api["FloorPlan"] | null,
  ) {
    this.rig = new RigWatch(rig_id, { onConnection: () => {}, onMessage: () => {} });
    this.tether = new Tether(world);
    world.scenery.mustSeeThrough = true;
    world.scenery.standOn(plan?.area ?? null);
    world.open(this);
  }

  get isDancing(): boolean {
    return Boolean(this.guide);
  }

  layout(): Layout {
    const leave = { label: headsetWords.leave, press: () => this.world.session?.end() };
    if (this.guide) return { desk: [say("body", words.walking), [leave]] };
    const trouble = [say("warning", this.rig.obstacle), ...this.errand.blocks];
    return this.cameras
      ? { desk: [...this.adjusting(this.cameras, leave), ...trouble] }
      : { board: [...this.intro(leave), ...trouble] };
  }

  update(): void {
    const { world, rig } = this;
    // What is being measured or judged by eye must not drift meanwhile.
    this.tether.aligns = !this.guide && !(this.cameras && world.space.isAligned);
    this.tether.update(rig);
    this.guide?.update(world.time_s, world.head_m, rig.obstacle || rig.hint);
    this.cameras?.update(world.head_m, world.space.isAligned);
  }

  onPress(pointer: Pointer): boolean {
    return !this.errand.isBusy && Boolean(this.cameras?.grab(pointer));
  }

  end(): void {
    this.hasEnded = true;
    this.rig.socket.close();
    this.guide?.dispose();
  }

  private intro(leave: Button): Blocks {
    const show = { label: words.showCameras, press: () => this.errand.run(() => this.showCameras()) };
    return [
      say("title", words.title),
      say("body", words.intro),
      say("warning", this.isRefused && this.verdict),
      say("warning", !this.world.scenery.canSeeThrough && words.unseenRoom),
      say("quiet", !this.rig.isReady && !this.rig.obstacle && danceWords.connecting),
      [leave, ...(this.plan ? [show] : []), { label: words.start, isMain: true, press: () => this.startWalk() }],
    ];
  }

  private adjusting(cameras: CameraStands, leave: Button): Blocks {
    const changes = [
      { label: words.undo, press: () => cameras.undo() },
      { label: words.save, isMain: true, press: () => this.errand.run(() => this.save(cameras)) },
    ];
    const again = { label: words.again, press: () => this.putCameras(undefined) };
    return [
      say("headline", words.cameras),
      [leave, again, ...changes.map((button) => (cameras.canUndo ? button : { label: "" }))],
      say("body", this.verdict),
      say("quiet", words.adjust),
      ...cameras.moved.map(({ name, moved_m, turned_deg }) =>
        say("eyebrow", words.moved(name, Math.round(100 * moved_m), Math.round(turned_deg))),
      ),
      say("warning", !this.plan?.area && words.noArea),
      say("warning", !this.world.space.isAligned && this.tether.hint(this.rig)),
    ];
  }

  private startWalk(): void {
    // Until the watch is under way, the head's path would go nowhere.
    if (!this.rig.isReady) return;
    this.errand.run(() => this.walk().finally(() => this.putGuide(undefined)));
  }

  private async walk(): Promise<void> {
    const { space, head, scenery } = this.world;
    let calibration = await call("POST /api/rigs/{rig_id}/calibrations", { rig_id: this.rig_id });
    space.hold();
    this.putGuide(scenery.matrixWorld.clone().invert().multiply(space.matrixWorld).multiply(floorUnder(head)));
    while (calibration.state === "walking" && !this.hasEnded) {
      await sleep(ASK_EVERY_S);
      const last = calibration;
      calibration = await call("GET /api/calibrations/{calibration_id}", { calibration_id: last.calibration_id }).catch(
        (error) => (error instanceof Refusal && error.passes ? last : Promise.reject(error)),
      );
    }
    [this.verdict, this.isRefused] = [calibration.verdict, calibration.state !== "solved"];
    if (this.isRefused) return;
    space.isAligned = true;
    await this.showCameras();
  }

  private async showCameras(): Promise<void> {
    const { scenery, space } = this.world;
    this.plan = await loadFloorPlan(this.rig_id);
    scenery.standOn(this.plan?.area ?? null);
    if (!space.isPinned) this.world.centre();
    this.putCameras(this.plan ? new CameraStands(this.plan.cameras, scenery) : undefined);
  }

  private async save(cameras: CameraStands): Promise<void> {
    const fields = {
      rig_id: this.rig_id,
      version: this.plan?.version ?? 0,
      moved: cameras.moved.map(({ place }) => place),
    };
    this.verdict = words.saved((await call("PATCH /api/rigs/{rig_id}/cameras", fields)).version);
    await this.showCameras();
  }

  private putGuide(place: Matrix4 | undefined): void {
    this.guide?.dispose();
    this.guide = place && new Guide();
    if (!this.guide || !place) return;
    setPose(this.guide, place);
    this.things.add(this.guide);
  }

  private putCameras(cameras: CameraStands | undefined): void {
    this.cameras?.dispose();
    this.cameras = cameras;
    if (cameras) this.things.add(cameras);
  }
}
