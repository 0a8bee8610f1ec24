import { recordWords as words } from "../../text/record";
import { call, explain, Refusal } from "../api";
import { localNow_s, sleep } from "../dance/clock";
import type { Heard } from "../dance/music";
import type { LessonPlayer } from "../dance/player";
import { CameraError, closeCamera, openCamera, stillOf } from "./camera";
import { type Film, startFilm } from "./film";
import type { Recording } from "./kept";
import { Voice } from "./voice";

export const TIMER_S = 10;

const SPOKEN_FROM = 3;
const BETWEEN_STILLS_S = 0.4;
const STILLS_IN_FRAME = 3;
const ADVICE_EVERY_S = 5;
// Nobody is coming, and pictures of the room should not go on being sent.
const LONGEST_FRAMING_S = 180;
// For a late dancer to finish.
const RUN_ON_S = 0.6;
const SHORTEST_S = 2;

export type Phase = "idle" | "opening" | "framing" | "countdown" | "dancing";

/** From the press of Start to a recording, with nobody touching the screen. It draws nothing. */
export class Shoot {
  phase: Phase = "idle";
  /** What the dancer should do now. */
  prompt = "";
  isInFrame = false;
  secondsLeft = 0;
  failure = "";

  private readonly voice = new Voice();
  /** Aborted when this attempt is over, for whatever reason. */
  private attempt = new AbortController();
  private usesTimer = false;
  private camera?: MediaStream;
  private film?: Film;
  private marks: Heard[] = [];

  constructor(
    readonly player: LessonPlayer,
    private readonly dancer_id: string,
    /** `cause` says why it stopped early, unless the dancer stopped it. */
    private readonly onRecorded: (recording: Recording, cause: string) => void,
  ) {
    player.onMark = (heard) => this.marks.push(heard);
  }

  /** Call it within a press. */
  async start(view: HTMLVideoElement, usesTimer: boolean): Promise<void> {
    if (this.phase !== "idle") return;
    this.player.unlock();
    this.voice.unlock();
    this.attempt = new AbortController();
    [this.usesTimer, this.failure, this.phase, this.prompt] = [usesTimer, "", "opening", words.opening];
    const { signal } = this.attempt;
    try {
      await this.open(view, signal);
      await this.frame(view, signal);
      await this.countDown(signal);
      await this.dance(view, signal);
      this.stop();
      this.voice.announce(words.done);
    } catch (error) {
      if (!signal.aborted) this.stop(error instanceof CameraError ? error.message : explain(error));
    }
  }

  useTimer(): void {
    this.usesTimer = true;
  }

  /** What has been danced is kept. */
  async stop(cause = ""): Promise<void> {
    if (this.attempt.signal.aborted || this.phase === "idle") return;
    this.attempt.abort();
    this.voice.hush();
    this.player.pause();
    const { camera, film } = this;
    const end_s = localNow_s();
    film?.stop();
    if (camera) closeCamera(camera);
    const marks = this.marks.filter((mark) => mark.local_s < end_s).sort((a, b) => a.local_s - b.local_s);
    const file = await film?.file;
    [this.phase, this.camera, this.film, this.marks, this.isInFrame] = ["idle", undefined, undefined, [], false];
    if (!film || !file?.size || end_s - (marks[0]?.local_s ?? end_s) < SHORTEST_S) {
      this.failure = cause;
      return;
    }
    const timeline = {
      marks: marks.map(({ local_s, ...mark }) => ({ ...mark, clock_s: local_s - film.zero_s })),
      end_s: end_s - film.zero_s,
    };
    this.onRecorded({ file, timeline }, cause);
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.player.dispose();
    // Its last words may still be on their way.
    setTimeout(() => this.voice.close(), 2000);
  }

  private async open(view: HTMLVideoElement, signal: AbortSignal): Promise<void> {
    const camera = await openCamera();
    if (signal.aborted) closeCamera(camera);
    signal.throwIfAborted();
    view.srcObject = this.camera = camera;
    const stopBecause = (cause: string) => () => this.stop(document.hidden ? words.failures.hidden : cause);
    document.addEventListener("visibilitychange", stopBecause(""), { signal });
    for (const event of ["mute", "ended"]) {
      camera.getTracks()[0]?.addEventListener(event, stopBecause(words.failures.cameraLost), { signal });
    }
    await view.play();
    signal.throwIfAborted();
  }

  private async frame(view: HTMLVideoElement, signal: AbortSignal): Promise<void> {
    [this.phase, this.prompt] = ["framing", words.takeYourPlace];
    const began_s = localNow_s();
    let [inFrame, said] = [0, { words: "", at_s: 0 }];
    while (inFrame < STILLS_IN_FRAME && !this.usesTimer) {
      if (localNow_s() - began_s > LONGEST_FRAMING_S) throw new CameraError(words.failures.neverInFrame);
      const hint = await this.hintFor(view, signal);
      signal.throwIfAborted();
      this.isInFrame = hint === "in_frame";
      inFrame = this.isInFrame ? inFrame + 1 : 0;
      this.prompt = hint ? words.hints[hint] : words.noGuide;
      if (this.prompt !== said.words || localNow_s() - said.at_s > ADVICE_EVERY_S) {
        said = { words: this.prompt, at_s: localNow_s() };
        this.voice.advise(this.prompt);
      }
      await sleep(BETWEEN_STILLS_S);
      signal.throwIfAborted();
    }
  }

  /** Nothing while the guide cannot be reached. */
  private async hintFor(view: HTMLVideoElement, signal: AbortSignal) {
    const asked = call("POST /api/framing", { dancer_id: this.dancer_id, jpeg: stillOf(view) }).catch((error) => {
      if (!(error instanceof Refusal && error.passes)) throw error;
    });
    // A dead connection says nothing, and must not hold up the timer.
    const waiting = async () => {
      const asked_s = localNow_s();
      while (!signal.aborted && !this.usesTimer && localNow_s() - asked_s < ADVICE_EVERY_S) await sleep(0.1);
    };
    return (await Promise.race([asked, waiting()]))?.hint;
  }

  private async countDown(signal: AbortSignal): Promise<void> {
    [this.phase, this.prompt] = ["countdown", this.usesTimer ? words.takeYourPlace : words.getReady];
    if (this.usesTimer) this.voice.announce(this.prompt);
    for (this.secondsLeft = this.usesTimer ? TIMER_S : SPOKEN_FROM; this.secondsLeft; this.secondsLeft--) {
      if (this.secondsLeft <= SPOKEN_FROM) this.voice.announce(`${this.secondsLeft}`);
      await sleep(1);
      signal.throwIfAborted();
    }
  }

  private async dance(view: HTMLVideoElement, signal: AbortSignal): Promise<void> {
    const { player } = this;
    const film = await startFilm(this.camera as MediaStream, view);
    if (signal.aborted) film.stop();
    signal.throwIfAborted();
    [this.film, this.marks, this.phase] = [film, [], "dancing"];
    film.file.then(() => {
      if (!signal.aborted) this.stop(words.failures.recorder);
    });
    let hasEnded = false;
    player.onEnd = () => {
      hasEnded = true;
    };
    player.rewind();
    player.play();
    while (player.isPlaying) await sleep(0.05);
    if (!hasEnded) throw new CameraError(player.failure || words.failures.soundLost);
    await sleep(RUN_ON_S);
    signal.throwIfAborted();
  }
}
