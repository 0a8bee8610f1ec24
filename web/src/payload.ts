/** What `eightcount.report.payload` writes. Times are on the teacher's clock. */

export const CRITERIA = ["dynamics", "sharpness", "scalability", "timing", "accuracy", "stability"] as const;
export type Criterion = (typeof CRITERIA)[number];
export type BodyPart = "left_arm" | "right_arm" | "left_leg" | "right_leg" | "torso" | "head" | "whole_body";
export type Outcome = "scored" | "no_teacher" | "no_dancer" | "standing_still" | "different_dance" | "too_short";
export type Scores = Record<Criterion, number | null>;

export interface Span {
  start_s: number;
  end_s: number;
}

export interface Finding extends Span {
  criterion: Criterion;
  body_part: BodyPart;
  counts: [number, number];
  text: string;
  /** The named move that it falls in. */
  move?: string | null;
  /** The text without its measurement. */
  plain: string;
}

export interface Counted extends Span {
  counts: [number, number];
}

export interface Segment extends Counted {
  scores: Scores;
  lateness_ms: number | null;
  not_scored: string | null;
}

export interface Review {
  outcome: Outcome;
  scores: Scores;
  overall: number | null;
  aligned_by: "music" | "motion" | "given" | null;
  mirrored: boolean;
  lateness_ms: number | null;
  strength: { criterion: Criterion; text: string } | null;
  findings: Finding[];
  advice: { criterion: Criterion; text: string } | null;
  not_scored: { criterion: Criterion | null; reason: string; body_part: BodyPart | null }[];
  notes: string[];
  segments: Segment[];
  measures: Partial<Record<string, number | null>>;
  scorer_version: string;
}

export interface Replay extends Span {
  opens_at_s: number;
  fps: number;
  pose_steps: number[];
  framing: "whole_body" | "upper_body";
  teacher_poses: string;
  student_poses: string;
  /** Starts at `start_s`. */
  music: { type: string; base64: string } | null;
}

export interface PastTake {
  overall: number;
  scores: Scores;
}

/** For a teacher who rates the take. */
export interface BlindPayload {
  replay: Replay | null;
  segments: Counted[];
  mirrored: boolean;
  /** The take's clock, times `speed`, minus the teacher's. */
  offset_s: number | null;
  speed: number;
}

export interface Payload {
  teacher_name: string;
  student_name: string;
  review: Review;
  /** What got better since last time, or else what went well. */
  praise: { text: string; plain: string; is_improvement: boolean } | null;
  /** Among earlier takes that can be compared with this one. */
  history: { last: PastTake | null; best: PastTake | null };
  weakest_counts: [number, number] | null;
  replay: Replay | null;
}

export function band(score: number): "high" | "middle" | "low" {
  const shown = Number(score.toFixed(1));
  return shown >= 8 ? "high" : shown >= 6 ? "middle" : "low";
}

export function decodeBase64(base64: string, type = ""): Blob {
  const binary = atob(base64);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Blob([bytes], { type });
}
