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
}

export interface Segment extends Span {
  counts: [number, number];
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

export type Side = "l" | "r";
export type LimbJoint = "shoulder" | "elbow" | "wrist" | "index" | "hip" | "knee" | "ankle" | "heel" | "toe";
export type Point = "head" | "face" | `${Side}_${LimbJoint}`;

export interface Replay extends Span {
  opens_at_s: number;
  fps: number;
  points: Point[];
  step_m: number;
  framing: "whole_body" | "upper_body";
  teacher: string;
  student: string;
  /** Starts at `start_s`. */
  music: { type: string; base64: string } | null;
}

export interface Payload {
  teacher_name: string;
  student_name: string;
  review: Review;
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
