import { decodeBase64, type Replay } from "../payload";

const UNSEEN = -32768;

type Clock = Pick<Replay, "start_s" | "fps">;

/** Numbers for each frame, as `eightcount.report.payload` packs them. NaN where unseen. */
export class Series {
  private readonly frames: number;

  private constructor(
    private readonly clock: Clock,
    private readonly steps: Int16Array,
    private readonly sizes: number[],
  ) {
    this.frames = steps.length / sizes.length;
  }

  /** `sizes` has the size of one step, for each number in a frame. */
  static async unpack(clock: Clock, packed: string, sizes: number[]): Promise<Series> {
    const inflated = decodeBase64(packed).stream().pipeThrough(new DecompressionStream("deflate"));
    const steps = new Int16Array(await new Response(inflated).arrayBuffer());
    for (let index = 1; index < steps.length; index++) steps[index] = (steps[index] ?? 0) + (steps[index - 1] ?? 0);
    return new Series(clock, steps, sizes);
  }

  get duration_s(): number {
    return (this.frames - 1) / this.clock.fps;
  }

  /** With a fraction. */
  frameAt(time_s: number): number {
    return Math.min(Math.max((time_s - this.clock.start_s) * this.clock.fps, 0), this.frames - 1);
  }

  frame(frame: number): Float32Array {
    return new Float32Array(this.sizes).map((size, channel) => {
      const steps = this.steps[channel * this.frames + frame] ?? UNSEEN;
      return steps === UNSEEN ? Number.NaN : steps * size;
    });
  }

  nearest(time_s: number): Float32Array {
    return this.frame(Math.round(this.frameAt(time_s)));
  }
}
