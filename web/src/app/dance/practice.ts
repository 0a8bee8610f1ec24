import { danceWords } from "../../text/dance";
import { type Api, explain } from "../api";
import { localNow_s } from "./clock";
import type { Heard } from "./music";
import type { LessonPlayer } from "./player";
import { Recording } from "./recording";
import { RigWatch } from "./rig";

// Time to walk from the screen to one's place.
const TAKE_YOUR_PLACE_S = 3;
// A longer pause ends an attempt, and frees the rig.
const LONGEST_PAUSE_S = 60;
// The service ends a take at 15 minutes or 2,000 marks. A new one begins at a loop's turn if it can.
const ROLL_OVER = { atTurn_s: 600, anywhere_s: 840, marks: 1500 };
const KEPT_SCORES = 200;

/**
 * A player in front of a rig. In "practise", work the player directly: whatever it plays is recorded if the rig can,
 * and plays just the same if not. "scored" lasts from `getScored` until that take ends.
 */
export class Practice {
  mode: "practise" | "scored" = "practise";
  rig?: RigWatch;
  scores: Api["ScoreMessage"][] = [];
  /** The newest finished take, whose review can be offered. */
  lastTakeId = "";

  private recording?: Recording;
  /** A take's start or finish is under way. They go one at a time. */
  private change?: Promise<void>;
  private failure = "";
  private wasPlaying = false;
  private playedUntil_s = 0;
  private readonly unsubscribe: () => void;

  constructor(
    readonly player: LessonPlayer,
    /** When a scored take has ended, and after `review`. */
    private onReview?: (take_id: string) => void,
    /** With one, everyone on the floor is watched and recorded, for that rehearsal. */
    private readonly rehearsal_id?: string,
  ) {
    player.onMark = (heard) => this.mark(heard);
    player.onEnd = () => (this.mode === "scored" ? this.review() : this.stop());
    this.unsubscribe = player.subscribe(() => this.tick());
  }

  /** The socket's whole binary message. Undefined while nobody is in view. */
  get pose(): ArrayBuffer | undefined {
    return this.rig?.pose;
  }

  get canRecord(): boolean {
    return this.rig?.isReady ?? false;
  }

  /** A rig is ready, or may soon be. */
  get hasRig(): boolean {
    return Boolean(this.rig && !this.rig.obstacle);
  }

  get isRecording(): boolean {
    return Boolean(this.recording);
  }

  /** Waiting for a take to start or finish. */
  get isBusy(): boolean {
    return Boolean(this.change);
  }

  /** What is wrong and what to do next, or nothing. */
  get problem(): string {
    const { rig, player } = this;
    if (rig?.isConnected === false && this.recording) return danceWords.offlineInTake;
    return player.failure || rig?.obstacle || this.failure || rig?.hint || "";
  }

  /** Called many times a second. */
  subscribe(listener: () => void): () => void {
    return this.player.subscribe(listener);
  }

  /** Empty for no rig. A take on the last one is finished first. */
  async watch(rig_id: string): Promise<void> {
    const last = this.rig;
    const stopped = last && this.stop();
    const listener = { onConnection: this.onConnection.bind(this), onMessage: this.onMessage.bind(this) };
    this.rig = rig_id ? new RigWatch(rig_id, listener, Boolean(this.rehearsal_id)) : undefined;
    this.failure = "";
    await stopped;
    last?.socket.close();
  }

  /** The whole lesson at full speed. Call it within a press. */
  async getScored(): Promise<void> {
    if (!this.canRecord || this.mode === "scored") return;
    const { player } = this;
    player.unlock();
    this.stop();
    [this.mode, this.failure] = ["scored", ""];
    player.setLoop(null);
    player.setSpeed(1);
    player.rewind();
    await this.inTurn(() => this.start());
    if (!this.recording) this.mode = "practise";
    if (this.mode === "scored") player.play(TAKE_YOUR_PLACE_S);
  }

  /** Ends the attempt, which is kept. */
  stop(): Promise<void> {
    this.player.pause();
    this.mode = "practise";
    return this.inTurn(() => this.finish());
  }

  /** Ends the attempt, and opens its review if it has one. */
  async review(): Promise<void> {
    // A scored take that never began must not open an earlier one's review.
    const scoredId = this.mode === "scored" ? (this.recording?.take_id ?? "") : undefined;
    await this.stop();
    if (this.lastTakeId && this.lastTakeId === (scoredId ?? this.lastTakeId)) this.onReview?.(this.lastTakeId);
  }

  /** Disposes of the player too. A take that is running is finished first, so that it is kept. */
  async leave(): Promise<void> {
    this.onReview = undefined;
    this.unsubscribe();
    this.player.dispose();
    await this.watch("");
  }

  private tick(): void {
    const { player, recording } = this;
    // A rig that refused is asked again at the next attempt.
    if (player.isPlaying && !this.wasPlaying) this.failure = "";
    this.wasPlaying = player.isPlaying;
    if (player.isPlaying) this.playedUntil_s = localNow_s();
    if (this.change || this.mode === "scored") return;
    if (!recording) {
      if (player.isPlaying && this.canRecord && !this.failure) this.inTurn(() => this.start());
    } else if (localNow_s() - this.playedUntil_s > LONGEST_PAUSE_S || this.isFull(recording)) {
      this.inTurn(() => this.finish());
    }
  }

  private isFull({ age_s, marks }: Recording): boolean {
    const limit_s = this.player.countIn ? ROLL_OVER.atTurn_s : ROLL_OVER.anywhere_s;
    return age_s > limit_s || marks.length > ROLL_OVER.marks;
  }

  private inTurn(step: () => Promise<void>): Promise<void> {
    const change: Promise<void> = (this.change ?? Promise.resolve())
      .then(step)
      .catch(this.report)
      .then(() => {
        if (this.change === change) this.change = undefined;
      });
    this.change = change;
    return change;
  }

  private async start(): Promise<void> {
    const { rig, player, rehearsal_id } = this;
    if (!rig) return;
    this.recording = await (rehearsal_id
      ? Recording.ofFloor(rig.socket, rig.rig_id, rehearsal_id)
      : Recording.start(rig.socket, rig.rig_id, player.lesson.lesson_id));
    this.scores = [];
    player.markAfresh();
  }

  private async finish(): Promise<void> {
    const { recording } = this;
    this.recording = undefined;
    if (await recording?.finish()) this.lastTakeId = recording?.take_id ?? "";
  }

  private mark(heard: Heard): void {
    this.recording?.mark(heard).catch(this.report);
  }

  private onConnection(isUp: boolean): void {
    const take_id = this.recording?.take_id;
    if (isUp && take_id) this.rig?.socket.ask({ type: "follow", take_id }).catch(this.report);
  }

  private onMessage(message: Api["ServerMessage"]): void {
    const take_id = this.recording?.take_id;
    if (message.type === "score" && [take_id, this.lastTakeId].includes(message.take_id)) {
      this.scores = [...this.scores, message].slice(-KEPT_SCORES);
    }
    // The service has ended it: it was left paused, or this sign-in began another.
    if (message.type === "take" && message.take.take_id === take_id && message.take.state !== "open") {
      this.player.pause();
      this.player.onEnd?.();
    }
    if (message.type === "ended" && message.take_id === take_id) {
      this.player.pause();
      [this.recording, this.mode, this.failure] = [undefined, "practise", message.detail];
    }
  }

  private readonly report = (error: unknown): void => {
    this.failure = explain(error);
  };
}
