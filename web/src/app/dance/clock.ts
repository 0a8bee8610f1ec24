const KEPT_ROUND_TRIPS = 32;
// Gateway replicas may disagree by 5 ms either way, which is no step.
const MAX_SKEW_S = 0.01;

export const localNow_s = () => performance.now() / 1000;

export const sleep = (seconds: number) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

/** The gateway's clock, from round trips. Each stamp was made after its question left and before its answer came. */
export class SharedClock {
  private bounds: { low_s: number; high_s: number }[] = [];

  get roundTrips(): number {
    return this.bounds.length;
  }

  add(sent_s: number, shared_s: number, received_s: number): void {
    const trip = { low_s: shared_s - received_s, high_s: shared_s - sent_s };
    // However slow, a trip cannot contradict the others unless a clock has jumped, as after a laptop's sleep.
    if (trip.low_s > this.high_s + MAX_SKEW_S || trip.high_s < this.low_s - MAX_SKEW_S) this.bounds = [];
    this.bounds = [...this.bounds, trip].slice(-KEPT_ROUND_TRIPS);
  }

  /** By the quickest journey out and the quickest back. */
  toShared(local_s: number): number {
    return local_s + (this.low_s + this.high_s) / 2;
  }

  private get low_s(): number {
    return Math.max(...this.bounds.map((trip) => trip.low_s));
  }

  private get high_s(): number {
    return Math.min(...this.bounds.map((trip) => trip.high_s));
  }
}
