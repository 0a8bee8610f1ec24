import { Group } from "three";
import { text } from "../../text";
import { danceWords } from "../../text/dance";
import { headsetWords as words } from "../../text/headset";
import { type Api, call, Refusal } from "../api";
import { showsVideo, VIEWS, view } from "../dance/choices";
import type { Range } from "../dance/counts";
import type { Material } from "../dance/material";
import { LessonPlayer, SPEEDS } from "../dance/player";
import { Practice } from "../dance/practice";
import { statusOf } from "../dance/status";
import { Banner } from "./banner";
import { OwnBody, Teacher } from "./dancers";
import { LoopPage } from "./loop";
import { type Blocks, type Button, say } from "./paint";
import type { Pointer } from "./pointers";
import { ReviewScreen, SLOWLY } from "./review";
import { Settings } from "./settings";
import { Tether } from "./tether";
import { VideoWall } from "./videoWall";
import { choice, Errand, toggle } from "./widgets";
import type { Layout, Screen, World } from "./world";

const SKIPPED_COUNTS = 4;

/** Practising one lesson and getting scored. It outlasts its reviews, so that the rig keeps hold of the dancer. */
export class Floor implements Screen {
  readonly things = new Group();
  readonly practice: Practice;

  private readonly tether: Tether;
  private readonly teacher: Teacher;
  private readonly body: OwnBody;
  private readonly banner = new Banner();
  private readonly video: VideoWall;
  private readonly errand = new Errand();
  /** In place of the controls. */
  private page?: LoopPage | Settings;

  constructor(
    private readonly world: World,
    private readonly material: Material,
    private readonly rig: Api["Rig"] | undefined,
    private readonly dancer_id: string,
    private readonly onLeave: () => void,
  ) {
    const player = new LessonPlayer(material.lesson, material.music);
    player.isImmersive = true;
    this.practice = new Practice(player, (take_id) => this.review(take_id));
    this.practice.watch(rig?.rig_id ?? "");
    this.tether = new Tether(world);
    this.teacher = new Teacher(material.teacher);
    this.body = new OwnBody(world);
    this.video = new VideoWall(material.lesson);
    this.things.add(this.teacher, this.body, this.banner, this.video);
    world.onFrame = () => this.tether.update(this.practice.rig);
  }

  get isDancing(): boolean {
    return this.practice.player.isPlaying;
  }

  layout(): Layout {
    if (this.teacher.isBeingMoved) return {};
    if (this.page) return { [this.page instanceof Settings ? "board" : "desk"]: this.page.blocks() };
    const { practice } = this;
    return {
      desk: [
        say("headline", practice.player.lesson.title),
        ...(practice.mode === "scored" ? [[this.playButton(), this.stopButton()]] : this.controls()),
        say("quiet", !this.problem && statusOf(practice, this.rig?.name ?? "")),
        say("warning", this.problem),
        ...this.errand.blocks,
      ],
    };
  }

  update(): void {
    const { practice, teacher, world } = this;
    const heard = practice.player.heard(world.time_s);
    teacher.update(heard.music_s, world.pointers.values());
    this.body.update(this.tether.dancer);
    this.video.update(heard);
    const note = teacher.isBeingMoved ? words.pointAtFloor : this.problem;
    this.banner.visible = !(this.page instanceof Settings);
    if (this.isDancing) this.errand.failure = "";
    this.banner.update(practice, heard.music_s, note);
  }

  onPress(pointer: Pointer): boolean {
    return this.teacher.place(pointer) || (this.page instanceof Settings && this.page.tap(pointer));
  }

  pause(): void {
    this.practice.player.pause();
  }

  end(): void {
    this.world.onFrame = undefined;
    this.closePage();
    this.practice.leave();
    for (const each of [this.teacher, this.body, this.banner, this.video]) each.dispose();
  }

  private get problem(): string {
    const { problem, rig } = this.practice;
    return problem && problem !== rig?.hint ? problem : this.tether.hint(rig);
  }

  private controls(): Blocks {
    const { practice, teacher } = this;
    const { player } = practice;
    const { loop } = player;
    const hasTake = practice.isRecording || practice.lastTakeId;
    const open = (label: string, page: () => LoopPage | Settings) => ({
      label,
      press: () => {
        player.pause();
        this.page = page();
      },
    });
    const loopLabel = loop ? danceWords.looping(loop.first_count, loop.last_count) : danceWords.chooseLoop;
    return [
      [
        this.playButton(),
        { label: danceWords.rewind, press: () => player.rewind() },
        { label: words.skipBack, press: () => player.seekCount(player.count - SKIPPED_COUNTS) },
        { ...open(loopLabel, () => new LoopPage(player, this.closePage)), isOn: Boolean(loop), span: 2 },
      ],
      SPEEDS.map((speed) => ({
        label: text.replay.times(speed),
        isOn: speed === player.speed,
        press: () => player.setSpeed(speed),
      })),
      [
        ...VIEWS.map((each) => choice(danceWords.views[each], view, each)),
        { label: words.moveTeacher, span: 1.6, press: () => teacher.startMoving() },
        ...(player.lesson.videos.length ? [{ ...toggle(danceWords.video, showsVideo), span: 1.7 }] : []),
      ],
      [
        { label: words.lessons, press: this.onLeave },
        open(words.settings, () => new Settings(this.world, this.closePage)),
        hasTake
          ? { label: danceWords.review, press: () => practice.review() }
          : { label: words.lastTake, press: () => this.errand.run(() => this.reviewLast()) },
        { label: danceWords.getScored, isMain: true, press: () => this.errand.run(() => this.getScored()) },
      ],
    ];
  }

  private playButton(): Button {
    const { player, mode, isBusy } = this.practice;
    if (player.isPlaying) return { label: text.replay.pause, isMain: true, press: () => player.pause() };
    return { label: text.replay.play, isMain: true, press: () => (mode === "scored" && isBusy) || player.play() };
  }

  private stopButton(): Button {
    return { label: danceWords.stop, press: () => this.practice.review() };
  }

  private readonly closePage = (): void => {
    if (this.page instanceof Settings) this.page.dispose();
    this.page = undefined;
  };

  private async getScored(): Promise<void> {
    if (!this.rig) throw new Refusal(409, words.needsRig);
    await this.practice.getScored();
  }

  private async reviewLast(): Promise<void> {
    const { takes } = await call("GET /api/takes", {
      dancer_id: this.dancer_id,
      lesson_id: this.material.lesson.lesson_id,
    });
    // The review plays this version's music.
    const { version } = this.material.lesson;
    const take = takes.find(({ state, lesson_version }) => state === "reviewed" && lesson_version === version);
    if (!take) throw new Refusal(404, words.noTake);
    await this.practice.stop();
    if (this.things.parent) this.review(take.take_id);
  }

  private review(take_id: string): void {
    this.world.open(new ReviewScreen(take_id, this.material, (counts) => this.resume(counts)));
  }

  private resume(slowLoop?: Range): void {
    const { player } = this.practice;
    this.world.open(this);
    if (!slowLoop) return;
    player.setLoop(slowLoop);
    player.setSpeed(SLOWLY);
    player.play();
  }
}
