import { words } from "../../text/app";
import { type Api, call, download, explain } from "../api";
import { localNow_s, sleep } from "./clock";
import { type Heard, Music, type Sound, soundOf } from "./music";
import { type Listener, LiveSocket } from "./socket";

// Time to walk from the screen to one's place.
const COUNTDOWN_S = 3;
// A late dancer's last move comes after the music's end.
const FOLLOW_THROUGH_S = 0.4;
const TICK_MS = 25;
const POSE_LASTS_S = 1;

export type Phase = "ready" | "starting" | "countdown" | "playing" | "paused" | "finishing";

export async function loadSound({ lesson_id, version, has_music }: Api["Lesson"], speed: number): Promise<Sound> {
  if (!has_music) return { samples: null, speed };
  const file =
    speed === 1
      ? download("GET /api/lessons/{lesson_id}/music", { lesson_id, version })
      : download("GET /api/lessons/{lesson_id}/slow-music", { lesson_id, version, speed });
  return soundOf(await file, speed);
}

/** One visit to a rig: watching it, then a take with its music, marks and live scores. */
export class Practice implements Listener {
  phase: Phase = "ready";
  speed = 1;
  rigId = "";
  /** Undefined until the first try has ended. */
  isConnected?: boolean;
  rig?: Api["RigMessage"];
  notice = "";
  failure = "";
  scores: Api["ScoreMessage"][] = [];
  music: Music;

  private readonly socket = new LiveSocket(this);
  private readonly listeners = new Set<() => void>();
  private readonly ticker = setInterval(() => this.tick(), TICK_MS);
  private take?: { take_id: string; marks: Required<Api["MarkInput"]>[] };
  private pose?: { joints: Float32Array; received_s: number };
  private playsAt_s = 0;
  private finishing?: Promise<void>;
  private hasLeft = false;

  constructor(
    private readonly lesson: Api["Lesson"],
    sound: Sound,
    private readonly onFinished: (take_id: string) => void,
  ) {
    this.music = this.newMusic(sound);
  }

  get joints(): Float32Array | undefined {
    return this.pose && localNow_s() - this.pose.received_s < POSE_LASTS_S ? this.pose.joints : undefined;
  }

  get countdown(): number | null {
    return this.phase === "countdown" ? Math.max(Math.ceil(this.playsAt_s - localNow_s()), 1) : null;
  }

  get canStart(): boolean {
    return this.phase === "ready" && Boolean(this.isConnected && this.rig?.online);
  }

  get awaitsMusic(): boolean {
    return this.music.sound.speed !== this.speed;
  }

  /** Called many times a second. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  watch(rig_id: string): void {
    [this.rigId, this.rig, this.notice, this.failure] = [rig_id, undefined, "", ""];
    if (this.isConnected) this.socket.ask({ type: "watch", rig_id }).catch(this.report);
  }

  /** Only while the music is not playing. The countdown waits for the file. */
  async chooseSpeed(speed: number): Promise<void> {
    [this.speed, this.failure] = [speed, ""];
    const isAwaited = () => this.speed === speed && this.awaitsMusic && !this.hasLeft;
    try {
      if (!isAwaited()) return;
      const sound = await loadSound(this.lesson, speed);
      if (isAwaited()) this.music.sound = sound;
    } catch (error) {
      if (!isAwaited()) return;
      this.speed = this.music.sound.speed;
      this.pause();
      this.report(error);
    }
  }

  async start(): Promise<void> {
    if (!this.canStart) return;
    this.music.unlock();
    [this.phase, this.failure, this.scores] = ["starting", "", []];
    try {
      const take = await this.socket.ask({ type: "start", rig_id: this.rigId, lesson_id: this.lesson.lesson_id });
      this.take = { take_id: take?.take_id ?? "", marks: [] };
      this.resume();
    } catch (error) {
      this.phase = "ready";
      this.report(error);
    }
  }

  resume(): void {
    if (this.hasLeft) return;
    this.music.unlock();
    [this.phase, this.failure, this.playsAt_s] = ["countdown", "", localNow_s() + COUNTDOWN_S];
  }

  pause(): void {
    if (this.phase !== "playing" && this.phase !== "countdown") return;
    this.phase = "paused";
    this.music.pause();
  }

  stop(): void {
    if (this.phase !== "finishing") this.finishing = this.finish();
  }

  /** A take that is running is finished first, so that it is kept. */
  async leave(): Promise<void> {
    this.hasLeft = true;
    clearInterval(this.ticker);
    while (this.phase === "starting" && !this.take) await sleep(0.1);
    this.stop();
    await this.finishing;
    this.music.dispose();
    this.socket.close();
  }

  onConnection(isUp: boolean): void {
    this.isConnected = isUp;
    if (isUp && this.rigId) this.watch(this.rigId);
    if (isUp && this.take) this.socket.ask({ type: "follow", take_id: this.take.take_id }).catch(this.report);
  }

  onMessage(message: Api["ServerMessage"]): void {
    const isOfTake = (take_id: string | null) => take_id === this.take?.take_id;
    if (message.type === "rig" && message.rig_id === this.rigId) this.rig = message;
    if (message.type === "notice") this.notice = message.detail;
    if (message.type === "score" && isOfTake(message.take_id)) this.scores = [...this.scores, message];
    // The service has ended it: consent was withdrawn, or it was left paused.
    if (message.type === "take" && isOfTake(message.take.take_id) && message.take.state !== "open") this.stop();
    if (message.type !== "ended") return;
    if (message.rig_id || isOfTake(message.take_id)) this.failure = message.detail;
    if (message.rig_id) this.rig = undefined;
    if (isOfTake(message.take_id)) this.reset();
  }

  onPose(joints: Float32Array): void {
    this.pose = { joints, received_s: localNow_s() };
  }

  private tick(): void {
    // A hidden page's timers are too slow to follow the music.
    if (document.hidden) this.pause();
    if (this.awaitsMusic) this.playsAt_s = localNow_s() + COUNTDOWN_S;
    if (this.phase === "countdown" && localNow_s() >= this.playsAt_s) this.play();
    if (this.phase === "playing" && this.music.time_s >= this.lesson.end_s) this.stop();
    for (const listener of this.listeners) listener();
  }

  private play(): void {
    this.phase = "playing";
    if (this.music.play()) return;
    this.pause();
    this.failure = words.dance.noSound;
  }

  private mark({ local_s, music_s, speed }: Heard): void {
    if (!this.take) return;
    const mark = { clock_s: this.afterLastMark(local_s), music_s, speed };
    this.take.marks.push(mark);
    this.socket.ask({ type: "marks", take_id: this.take.take_id, marks: [mark] }).catch(this.report);
  }

  /** On the shared clock, whose estimate may have moved back since that mark. */
  private afterLastMark(local_s: number): number {
    return Math.max(this.socket.clock.toShared(local_s), (this.take?.marks.at(-1)?.clock_s ?? 0) + 0.001);
  }

  private async finish(): Promise<void> {
    const { take } = this;
    if (!take) return;
    this.phase = "finishing";
    this.music.pause();
    await sleep(FOLLOW_THROUGH_S);
    try {
      await this.socket.ask({ type: "finish", ...take, end_s: this.afterLastMark(localNow_s()) });
      if (!take.marks.length) {
        // Stopped before the music began, so there is nothing to review.
        this.reset();
        await call("DELETE /api/takes/{take_id}", { take_id: take.take_id });
      } else if (!this.hasLeft) this.onFinished(take.take_id);
    } catch (error) {
      this.reset();
      this.report(error);
    }
  }

  private reset(): void {
    [this.take, this.phase] = [undefined, "ready"];
    this.music.dispose();
    this.music = this.newMusic(this.music.sound);
  }

  private newMusic(sound: Sound): Music {
    return new Music(sound, this.lesson.start_s, this.mark.bind(this), this.pause.bind(this));
  }

  private readonly report = (error: unknown): void => {
    this.failure = explain(error);
  };
}
