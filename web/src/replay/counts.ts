import type { Counted } from "../payload";

/** The segment that is being danced, or the last one to have started. */
export function segmentAt<Segment extends Counted>(segments: Segment[], time_s: number): Segment | undefined {
  return segments.findLast((segment) => segment.start_s <= time_s + 1e-3);
}

export function countAt(segments: Counted[], time_s: number): number | null {
  const segment = segmentAt(segments, time_s);
  if (!segment || time_s > segment.end_s + 1e-3) return null;
  const [first, last] = segment.counts;
  const done = (time_s + 1e-3 - segment.start_s) / (segment.end_s - segment.start_s);
  return Math.min(first + Math.floor(done * (last - first + 1)), last);
}

/** When a count begins, or as near to that as the segments go. */
export function timeOf(segments: Counted[], count: number): number {
  const segment = segments.findLast(({ counts }) => counts[0] <= count) ?? segments[0];
  if (!segment) return 0;
  const [first, last] = segment.counts;
  return segment.start_s + ((count - first) / (last - first + 1)) * (segment.end_s - segment.start_s);
}
