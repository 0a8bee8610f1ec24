/** What eightcount.together.couples writes: a review, and a report on trained levels. */

import type { Counted } from "../../payload";
import type { Api } from "../api";

export type Role = "leader" | "follower";

export interface Step {
  count: number;
  verdict: "early" | "late" | "uneven" | "missed" | "on_time" | null;
  lateness_ms: number | null;
}

export interface CoupleFinding extends Counted {
  dancer: Role | "both";
  text: string;
}

export interface Window extends Counted {
  features: Record<string, number | null>;
  not_scored: { features: string[]; reason: string }[];
  follower_lag_ms: (number | null)[];
  tracking: number | null;
}

export interface CoupleResult {
  not_scored: string | null;
  summary: string;
  bpm: number | null;
  follower_lag_ms: number | null;
  tracking: number | null;
  steps: Record<Role, Step[]>;
  findings: CoupleFinding[];
  notes: string[];
  windows: Window[];
  feature_labels: Record<string, string>;
  level?: { level: Api["CoupleLevel"] | null; text: string };
}

export interface LevelsReport {
  used: boolean;
  text: string;
  levels: Api["CoupleLevel"][];
  methods: { method: "nearest_neighbours" | "svm" | "random_forest"; couples_right: number; eights_right: number }[];
  confusion: number[][];
  importance: { feature: string; kind: string; label: string; importance: number }[];
}
