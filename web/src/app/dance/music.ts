import { localNow_s } from "./clock";

const LISTEN_EVERY_MS = 25;
// A browser reports the position in steps, so it takes the middle one of several readings to move the clock.
const READINGS = 9;
const MAX_DRIFT_S = 0.015;
// Sound that is booked ahead starts on its very sample.
const LEAD_S = 0.1;
const RATE = 44_100;

/** From `local_s`, the dancer hears the music from `music_s`. Speed 0 is a pause. */
export interface Heard {
  local_s: number;
  music_s: number;
  speed: number;
}

/** Already at that speed, since a browser's own slowing sounds ahead of the position that it reports. */
export interface Sound {
  samples: AudioBuffer | null;
  speed: number;
}

/** Decoded whole, since a player that seeks in an MP3 may land a frame, 26 ms, from where it says. */
export async function soundOf(file: Blob, speed: number): Promise<Sound> {
  return { samples: await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await file.arrayBuffer()), speed };
}

/**
 * A lesson's music as it reaches the dancer's ears. It is a clock that the sound corrects, so it runs on in silence
 * where there is no sound.
 */
export class Music {
  private heard: Heard;
  private context?: AudioContext;
  private source?: AudioBufferSourceNode;
  private timer = 0;
  private errors_s: number[] = [];

  constructor(
    /** A change is heard at the next `play`. */
    public sound: Sound,
    start_s: number,
    private readonly onHeard: (heard: Heard) => void,
    /** A call or another app has stopped the sound. */
    private readonly onInterrupted: () => void,
  ) {
    this.heard = { local_s: 0, music_s: sound.samples ? Math.max(start_s, 0) : start_s, speed: 0 };
  }

  get time_s(): number {
    return this.at(localNow_s());
  }

  /** Call it within a press, since a browser lets only a press start sound. */
  unlock(): void {
    if (!this.sound.samples) return;
    // An iPhone's silent switch would otherwise mute it.
    if ("audioSession" in navigator) Object.assign(navigator.audioSession as object, { type: "playback" });
    this.context ??= new AudioContext();
    this.context.resume();
  }

  /** False if the browser refuses. */
  play(): boolean {
    const { context } = this;
    const [{ samples, speed }, from_s] = [this.sound, this.heard.music_s];
    if (!samples) {
      this.hear(localNow_s(), from_s, speed);
      return true;
    }
    if (context?.state !== "running") return false;
    this.source = new AudioBufferSourceNode(context, { buffer: samples });
    this.source.connect(context.destination);
    const starts_s = context.currentTime + LEAD_S;
    this.source.start(starts_s, from_s / speed);
    this.errors_s = [];
    this.timer = setInterval(() => {
      if (context.state !== "running") this.onInterrupted();
      else if (context.currentTime > starts_s) this.listen(context.currentTime - starts_s, from_s, speed);
    }, LISTEN_EVERY_MS);
    return true;
  }

  pause(): void {
    clearInterval(this.timer);
    // What has left the player is still to be heard.
    const silent_s = localNow_s() + this.delay_s;
    this.source?.stop();
    this.source = undefined;
    if (this.heard.speed) this.hear(silent_s, this.at(silent_s), 0);
  }

  dispose(): void {
    this.pause();
    this.context?.close();
  }

  private get delay_s(): number {
    // Safari has `outputLatency` only from 18.4.
    return (this.context?.baseLatency ?? 0) + (this.context?.outputLatency ?? 0);
  }

  private at(local_s: number): number {
    return this.heard.music_s + this.heard.speed * (local_s - this.heard.local_s);
  }

  private listen(played_s: number, from_s: number, speed: number): void {
    const [position_s, due_s] = [from_s + played_s * speed, localNow_s() + this.delay_s];
    // Dated back to when its first sound was heard.
    if (!this.heard.speed) this.hear(due_s - played_s, from_s, speed);
    this.errors_s.push(position_s - this.at(due_s));
    if (this.errors_s.length < READINGS) return;
    const error_s = this.errors_s.splice(0).sort((a, b) => a - b)[Math.floor(READINGS / 2)] ?? 0;
    if (Math.abs(error_s) > MAX_DRIFT_S) this.hear(due_s, this.at(due_s) + error_s, speed);
  }

  private hear(local_s: number, music_s: number, speed: number): void {
    this.heard = { local_s, music_s, speed };
    this.onHeard(this.heard);
  }
}
