import { Preference } from "../../preferences";
import { localNow_s } from "./clock";

// Sound that is booked this far ahead starts on its very sample.
const LEAD_S = 0.1;
const READINGS_LAST_S = 0.25;
const MAX_WANDER_S = 0.004;
const CLICK_S = 0.08;
const STARTS_WITHIN_S = 3;

/** What the tap test found beyond the browser's own figure. */
export const extraDelay_s = new Preference("extra-delay", 0);

/** The sound's own clock, and when what is booked on it reaches the ears. */
export class Speaker {
  readonly context = new AudioContext();

  private readings: { local_s: number; offset_s: number }[] = [];
  private offset_s = Number.NaN;

  get isRunning(): boolean {
    return this.context.state === "running";
  }

  get soonest_s(): number {
    return this.context.currentTime + LEAD_S;
  }

  /** Call it within a press, since a browser lets only a press start sound. */
  unlock(): void {
    // An iPhone's silent switch would otherwise mute it. With a microphone open, it is not muted anyway.
    const { audioSession } = navigator as { audioSession?: { type: string } };
    if (audioSession?.type === "auto") audioSession.type = "playback";
    this.context.resume();
  }

  /** Whether the browser has refused the sound that was asked for at that time on the page's clock. */
  hasFailedSince(local_s: number): boolean {
    return !this.isRunning && localNow_s() - local_s > STARTS_WITHIN_S;
  }

  /** Call it many times a second. The sound's clock moves in steps, so the freshest recent reading is the true one. */
  listen(): void {
    // Safari has `outputLatency` only from 18.4.
    const { currentTime, baseLatency, outputLatency = 0 } = this.context;
    const local_s = localNow_s();
    this.readings = this.readings.filter((reading) => local_s - reading.local_s < READINGS_LAST_S);
    this.readings.push({ local_s, offset_s: local_s + baseLatency + outputLatency - currentTime });
    const offset_s = Math.min(...this.readings.map((reading) => reading.offset_s));
    if (!(Math.abs(offset_s - this.offset_s) < MAX_WANDER_S)) this.offset_s = offset_s;
  }

  /** On the page's clock. */
  heardAt_s(sound_s: number): number {
    return sound_s + this.offset_s + extraDelay_s.value;
  }

  /** Gives a way to cut it off. */
  play(samples: AudioBuffer, at_s: number, from_s: number): (end_s: number) => void {
    const source = new AudioBufferSourceNode(this.context, { buffer: samples });
    source.start(at_s + Math.max(-from_s, 0), Math.max(from_s, 0));
    const volume = this.connect(source);
    return (end_s) => {
      // A wave that is cut dead would crackle.
      volume.setTargetAtTime(0, end_s, 0.002);
      source.stop(end_s <= at_s ? 0 : end_s + 0.02);
    };
  }

  /** Gives a way to call it off. */
  click(at_s: number, isLast = false): () => void {
    const source = new OscillatorNode(this.context, { frequency: isLast ? 1320 : 880 });
    source.start(at_s);
    source.stop(at_s + CLICK_S);
    const volume = this.connect(source);
    volume.value = 0.5;
    volume.setTargetAtTime(0, at_s, CLICK_S / 5);
    return () => source.stop();
  }

  close(): void {
    if (this.context.state !== "closed") this.context.close();
  }

  private connect(source: AudioScheduledSourceNode): AudioParam {
    const gain = new GainNode(this.context);
    source.connect(gain).connect(this.context.destination);
    source.onended = () => gain.disconnect();
    return gain.gain;
  }
}
