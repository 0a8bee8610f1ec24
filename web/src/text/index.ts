/** Every word that the browser adds is in this folder. The words of findings, tips and notes come with the review. */

import { type BodyPart, band, type Criterion, type Outcome } from "../payload";

const counts = ([first, last]: [number, number]) => (first === last ? `${first}` : `${first}–${last}`);

const GRADES = { high: "Great", middle: "Good", low: "Growing" };
const score = (score: number | null) => score?.toFixed(1) ?? "Not scored";

export const text = {
  brand: "Eightcount",
  pageTitle: (student: string) => `${student} · Eightcount review`,
  title: "Your dance review",
  student: "You",
  teacher: "Teacher",
  score,
  grades: GRADES,
  /** A number or, for a dancer who hides them, a word. */
  grade: (value: number | null, showsNumbers: boolean) =>
    showsNumbers || value === null ? score(value) : GRADES[band(value)],
  outOf: (best: number) => `out of ${best}`,
  countRange: counts,
  counts: (range: [number, number]) => `${range[0] === range[1] ? "Count" : "Counts"} ${counts(range)}`,

  criteria: {
    dynamics: { name: "Dynamics", meaning: "Power and energy" },
    sharpness: { name: "Sharpness", meaning: "Crisp starts and stops" },
    scalability: { name: "Scalability", meaning: "Size of your moves" },
    timing: { name: "Timing", meaning: "Being on the beat" },
    accuracy: { name: "Accuracy", meaning: "Matching the shapes" },
    stability: { name: "Stability", meaning: "Balance and control" },
  } satisfies Record<Criterion, object>,

  bodyParts: {
    left_arm: "Left arm",
    right_arm: "Right arm",
    left_leg: "Left leg",
    right_leg: "Right leg",
    torso: "Upper body",
    head: "Head",
    whole_body: "Whole body",
  } satisfies Record<BodyPart, string>,

  opening: {
    strength: "What went well",
    improvement: "What got better",
    fix: "One thing to work on",
    noFix: "What next",
    noFindings: "Nothing stood out to fix this time.",
    tip: "Try this",
    watch: "Watch this moment",
  },

  scores: {
    heading: "Your scores",
    overall: "Overall",
    byTeacher: "Your teacher's score",
    showNumbers: "Show numbers",
    takes: { now: "This take", last: "Last take", best: "Best before", both: "Last take, your best so far" },
    leftOut: (names: string[]) =>
      `Not scored${names.length ? ": " : ""}${[...new Set(names)].join(", ").toLowerCase()}.`,
  },

  replay: {
    heading: "Replay",
    stage: "The teacher and the dancer, in step. Drag to look from another side.",
    play: "Play",
    pause: "Pause",
    position: "Position",
    speed: "Speed",
    times: (speed: number) => `${speed}×`,
    music: "Music",
    layout: "Layout",
    layouts: { side_by_side: "Side by side", overlaid: "Overlaid" },
    ghost: "Teacher, see-through",
    view: "View",
    views: { front: "Front", side: "Side", back: "Back" },
    count: (count: number) => (count < 1 ? "Lead-in" : `Count ${count}`),
    clock: (seconds: number) => `${Math.floor(seconds / 60)}:${`${Math.floor(seconds % 60)}`.padStart(2, "0")}`,
    stopRepeating: "Stop repeating",
    inMirror: (name: string) => `${name}, as in a mirror`,
    outOfView: "Not in view",
    hint: "Drag to look around. Anything the camera did not see is left out.",
    noWebGl: "This browser cannot draw the 3D replay. The rest of your review is all here.",
  },

  findings: {
    heading: "Moments to look at",
    hint: "Choose one to watch it.",
    showFewer: "Show fewer",
    showAll: (total: number) => `Show all ${total}`,
    label: (rank: number, words: string) => `Moment ${rank}: ${words}`,
  },

  timeline: {
    heading: "Count by count",
    counts: "Counts",
    moments: "Moments",
    gaps: (ranges: [number, number][]) =>
      `Not scored: ${ranges.length === 1 && ranges[0]?.[0] === ranges[0]?.[1] ? "count" : "counts"} ${ranges.map(counts).join(", ")}.`,
    lateness: "Late (ms)",
    beat: "On the beat",
    lateOrEarly: (ms: number) => (Math.abs(ms) < 60 ? "Yes" : ms > 0 ? "Late" : "Early"),
    signed: (ms: number) => (ms > 0 ? `+${ms}` : `${ms}`.replace("-", "−")),
    bands: { high: "8 and up", middle: "6 to 8", low: "Under 6", none: "Not scored" },
  },

  details: {
    measures: "Further measures",
    area: { name: "Area score", meaning: "How closely the space you fill matches the teacher's" },
    angle: { name: "Joint-angle score", meaning: "How closely your joints bend like the teacher's" },
    lateness: { name: "Lateness", meaning: "How far you usually were from the teacher's timing" },
    late: (ms: number) => (ms === 0 ? "On time" : `${Math.abs(ms)} ms ${ms > 0 ? "late" : "early"}`),
    notes: "About this review",
    alignedBy: {
      music: "The two recordings were lined up by their music.",
      motion: "The two recordings were lined up by their movement.",
      given: "The two recordings were lined up by their clocks.",
    },
    notMeasured: "Not measured",
    meaning: "Scores measure how closely you matched this recording of your teacher. Your teacher has the last word.",
    privacy: "This file holds a dancer's movement, so share it with care.",
    version: (version: string) => `Scorer ${version}`,
  },

  unscored: {
    label: "No scores this time",
    next: "For your next try",
    outcomes: {
      no_teacher: {
        heading: "We could not see the teacher",
        steps: [
          "Check that the teacher's recording is the right file.",
          "Choose one where the teacher is well lit and in view from head to toe.",
        ],
      },
      no_dancer: {
        heading: "We could not see you",
        steps: [
          "Stand about three big steps from the camera, so that it sees you from head to toe.",
          "Turn on the lights, and keep bright windows behind the camera.",
          "Check that this is the recording you meant to send.",
        ],
      },
      standing_still: {
        heading: "We did not see any dancing yet",
        steps: [
          "Play both recordings to check that the picture has not frozen.",
          "Start recording, start the music, and join in. Even a few counts are a good start.",
        ],
      },
      different_dance: {
        heading: "These two dances do not match",
        steps: [
          "Check that both recordings are of the same routine.",
          "Still learning it? Watch the teacher slowly below, then record just the first two eights.",
        ],
      },
      too_short: {
        heading: "We need a little more dancing",
        steps: ["Start recording before the music begins.", "Keep dancing until the teacher finishes."],
      },
    } satisfies Record<Exclude<Outcome, "scored">, object>,
  },
};
