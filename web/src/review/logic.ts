/** What every kind of screen works out from a review. */

import { type BodyPart, CRITERIA, type Finding, type Review } from "../payload";
import { contains } from "../replay/player";

const OTHER_SIDE: Partial<Record<BodyPart, BodyPart>> = {
  left_arm: "right_arm",
  right_arm: "left_arm",
  left_leg: "right_leg",
  right_leg: "left_leg",
};

/** The worst finding that the tip is about. */
export function firstFix({ findings, advice }: Review): Finding | undefined {
  return findings.find((each) => each.criterion === advice?.criterion) ?? findings[0];
}

/** The worst at that time. One that names a limb comes first, since a fault of the whole body would hide it. */
export function findingAt(findings: Finding[], time_s: number): Finding | undefined {
  const now = findings.filter((finding) => contains(finding, time_s));
  return now.find((finding) => finding.body_part !== "whole_body") ?? now[0];
}

/** A mirrored take is drawn as its mirror image, whose right arm is the student's left. */
export function limbToColour({ mirrored }: Pick<Review, "mirrored">, finding?: Finding): BodyPart | null {
  return finding ? (mirrored && OTHER_SIDE[finding.body_part]) || finding.body_part : null;
}

export function wordsOf(told: { text: string; plain: string }, showsNumbers: boolean): string {
  return showsNumbers ? told.text : told.plain;
}

/** A score of 10 is 1 from the middle, and y runs down. */
export function radarPoint(axis: number, score: number): [number, number] {
  const angle = (axis / CRITERIA.length) * 2 * Math.PI;
  return [(Math.sin(angle) * score) / 10, (-Math.cos(angle) * score) / 10];
}
