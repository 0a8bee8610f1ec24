/** The words of a group's review, which its report shares. Findings and notes come with the review. */

import type { LimbName } from "../group/limbs";
import type { GroupFinding } from "../group/payload";
import { text } from ".";

const percent = (share: number) => `${Math.round(100 * share)}%`;

export const groupWords = {
  title: "Group review",
  rehearsal: "Rehearsal",
  pageTitle: (title: string) => `${title} · Eightcount group review`,
  privacy: "This file holds these dancers' movement, so share it with care.",
  privacyOfVideo: "This file holds a video of these dancers, so share it with care.",
  meaning: "These figures say how alike the dancers are, not how well they dance. The teacher has the last word.",
  percent,
  shapes: "Shapes",
  timing: "Timing",
  leader: "Leader",
  notScored: "Not scored",
  meantToDiffer: "Meant to differ",
  ms: (ms: number) => `${Math.round(ms)} ms`,

  opening: {
    heading: "How together",
    shapes: "alike in their shapes",
    timing: "from the earliest dancer to the latest",
    apart: "Shapes are compared once lateness is taken out, so one fault never counts as two.",
    scoredBy: { sum: "All limbs count equally.", fit: "Limbs count as your studio's ratings say." },
    fix: "The first thing to fix",
    oddOne: "The shape that stands out",
    noFix: "Nobody stands out from the group.",
    unscored: "This group could not be scored",
  },

  dancers: {
    heading: "Dancer by dancer",
    dancer: "Dancer",
    against: (leader?: string) => `Each is compared with ${leader ?? "the group"}.`,
    mirrored: "As in a mirror",
    seen: (share: number) => `Seen for ${percent(share)} of the time`,
  },

  replay: {
    stage: "The dancers together. Drag to look from another side.",
    video: "The group's video",
    picture: "Picture",
    pictures: { video: "Video", figures: "Avatars" },
    heat: "Heat map",
    names: "Names",
    hint: "Anything the cameras did not see is left out.",
    heatHint: "An orange limb is somewhere else than the others'. A blue one is with them.",
    unplayable: "This browser could not play the video, so here are the avatars. Reload the page to try again.",
    sensitivity: "Sensitivity (λ)",
    strict: "Every detail",
    lenient: "Big differences",
  },

  kinds: {
    shape: "Shape",
    late: "Late",
    early: "Early",
    steps: "Other steps",
    spacing: "Spacing",
  } satisfies Record<GroupFinding["kind"], string>,

  timeline: {
    heading: "Eight by eight",
    shapes: "How alike, in %",
    found: "A moment to look at",
    timing: "In ms: + late, − early",
    spread: "First to last",
    spreadInMs: "From the earliest dancer to the latest, in ms",
    everyone: "Everyone",
    apart: "Apart",
    together: "Together",
    differs: "Differ",
  },

  limbs: {
    heading: "Limb by limb",
    furthest: "Furthest apart:",
    together: "No limb stands out.",
    hint: "As you face the dancers.",
    names: {
      head: "Head",
      l_shoulder: "Left shoulder",
      r_shoulder: "Right shoulder",
      l_upper_arm: "Left upper arm",
      l_forearm: "Left forearm",
      r_upper_arm: "Right upper arm",
      r_forearm: "Right forearm",
      l_side: "Left side",
      r_side: "Right side",
      l_thigh: "Left thigh",
      l_shin: "Left shin",
      r_thigh: "Right thigh",
      r_shin: "Right shin",
    } satisfies Record<LimbName, string>,
  },

  floor: {
    heading: "Spacing and formation",
    plan: "The floor from above",
    camera: (name: string) => `Camera: ${name}`,
    audience: "Audience",
    hint: "Each square is a metre. A ring is a dancer's usual place in these counts.",
    unseen: "Too few dancers were seen in these counts to tell their formation.",
  },

  spotlights: {
    heading: "Spotlight",
    best: "Most together",
    worst: "Least together",
    watch: (counts: [number, number]) => `Watch ${text.counts(counts).toLowerCase()}`,
  },

  history: {
    heading: "Rehearsal by rehearsal",
    measure: "Measure",
    overall: "In all",
  },
};
