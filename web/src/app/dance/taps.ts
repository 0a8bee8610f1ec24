import { localNow_s } from "./clock";
import { extraDelay_s, Speaker } from "./speaker";

const CLICKS = 14;
const BEAT_S = 0.75;
// Nobody has the beat from the first click.
const WARM_UP_CLICKS = 2;
// A tap is from this early to the rest of a beat late.
const EARLIEST_S = -0.2;
const AGREES_WITHIN_S = 0.06;
const MIN_AGREEING = 7;
const MIN_AGREEING_SHARE = 0.7;
// Fingers are this far off by themselves, and mostly early.
const MIN_DELAY_S = 0.03;

export type TapResult = { outcome: "measured"; extra_s: number } | { outcome: "too_few" | "uneven" | "no_sound" };

/** The delay that most taps agree on, so that a missed or stray one changes nothing. Times are from the first click. */
export function delayOf(taps_s: number[]): TapResult {
  const taps = taps_s
    .map((tap_s) => {
      const click = Math.floor((tap_s - EARLIEST_S) / BEAT_S);
      return { click, late_s: tap_s - click * BEAT_S };
    })
    .filter(({ click }) => WARM_UP_CLICKS <= click && click < CLICKS);
  if (taps.length < MIN_AGREEING) return { outcome: "too_few" };
  const [agreeing = []] = taps
    .map((middle) => taps.filter(({ late_s }) => Math.abs(late_s - middle.late_s) <= AGREES_WITHIN_S))
    .sort((a, b) => b.length - a.length);
  const clicks = new Set(agreeing.map(({ click }) => click)).size;
  const strays = taps.length - agreeing.length;
  if (clicks < MIN_AGREEING || clicks < MIN_AGREEING_SHARE * (clicks + strays)) return { outcome: "uneven" };
  const extra_s = agreeing.reduce((sum_s, { late_s }) => sum_s + late_s, 0) / agreeing.length;
  return { outcome: "measured", extra_s: extra_s < MIN_DELAY_S ? 0 : extra_s };
}

/** Clicks to tap along to. Make it within a press. A delay that it measures is remembered, and every player uses it. */
export class TapTest {
  readonly taps_s: number[] = [];

  private readonly speaker = new Speaker();
  private readonly timer = setInterval(() => this.tick(), 20);
  private readonly made_s = localNow_s();
  private first_s?: number;

  constructor(private readonly onResult: (result: TapResult) => void) {
    this.speaker.unlock();
  }

  /** On the page's clock. An event's own `timeStamp` is better than the time when it is handled. */
  tap(local_s = localNow_s()): void {
    if (this.first_s !== undefined) this.taps_s.push(local_s - this.browsersTime_s(this.first_s));
  }

  cancel(): void {
    clearInterval(this.timer);
    this.speaker.close();
  }

  private browsersTime_s(sound_s: number): number {
    return this.speaker.heardAt_s(sound_s) - extraDelay_s.value;
  }

  private tick(): void {
    const { speaker, first_s } = this;
    speaker.listen();
    if (!speaker.isRunning) {
      if (speaker.hasFailedSince(this.made_s)) this.end({ outcome: "no_sound" });
    } else if (first_s === undefined) {
      this.first_s = speaker.soonest_s + BEAT_S;
      for (let click = 0; click < CLICKS; click++) speaker.click(this.first_s + click * BEAT_S);
    } else if (localNow_s() > this.browsersTime_s(first_s + CLICKS * BEAT_S)) this.end(delayOf(this.taps_s));
  }

  private end(result: TapResult): void {
    this.cancel();
    if (result.outcome === "measured") extraDelay_s.value = result.extra_s;
    this.onResult(result);
  }
}
