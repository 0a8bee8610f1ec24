/** The words around a couple's review and a studio's levels. Findings, notes and verdicts come with them. */

import type { Api } from "../app/api";
import { words as common } from "./app";

const levels = { beginner: "Beginner", intermediate: "Intermediate", advanced: "Advanced" };
const sequences = { basics: "Basics", improvisation: "Improvisation" };
const namesOf = ({ partners }: Api["Couple"]) => partners.map((each) => each.name).join(" and ");

export const coupleWords = {
  title: "Couples",
  levels,
  sequences,
  namesOf,
  describe: (couple: Api["Couple"]) => common.list(couple.title, common.moment(couple.danced_at)),
  roles: { leader: "Leader", follower: "Follower", both: "Both" },
  link: "Dances with a partner",

  list: {
    staffLead: "How each couple keeps time, leads and follows, and your studio's own levels.",
    lead: "How you and your partner keep time, lead and follow.",
    add: "Record a couple",
    heading: "Recordings",
    hint: "Give a level to those that you want to train on.",
    noneForStaff: "No couple yet. Record a rehearsal with two dancers, and say who leads.",
    none: "No dance with a partner has been recorded yet.",
  },

  label: {
    title: "Your label",
    hint: "Dancers never see it on their pages.",
    sequence: "Danced",
    level: "Level",
    noLevel: "No level",
    noConsent: "A level needs both dancers' consent to training.",
    saved: "Saved.",
  },

  review: {
    working: "Measuring the steps…",
    settings: "Leader, tempo and count 1",
    rehearsal: "As a group",
    unscored: "Not scored",
    opening: "Lead and follow",
    tracking: "feet move alike",
    lag: (ms: number) => `follower is ${ms < 0 ? "ahead" : "behind"}`,
    fix: "Work on this first",
    unjudged: "The steps could not be judged. The notes below say why.",
    noFix: "No fault stood out.",
    steps: "Steps on 1, 3, 5 and 7",
    stepsHint: (bpm: number | null) =>
      `Over the whole dance, at ${Math.round(bpm ?? 0)} bpm. Minus is early. Leaving a little early for 1 and 5, and late for 3 and 7, is normal.`,
    count: (count: number) => `On ${count}`,
    verdicts: { early: "Early", late: "Late", uneven: "Uneven", missed: "Left out", on_time: "On time" },
    notJudged: "Not judged",
    eights: "Eight by eight",
    alike: "Feet alike, %",
    lagOn: (count: number) => `Follower's lag on ${count}, ms`,
    features: "All 27 features",
    unitOf: (feature: string) => ({ _ms: "ms", _m: "m", _m_s: "m/s" })[feature.match(/_(ms|m|m_s)$/)?.[0] ?? ""],
    level: "Level",
    meaning: "This measures salsa's basic step, danced on 1. Your teacher has the last word.",
  },

  training: {
    title: (sequence: keyof typeof sequences) => `Levels for ${sequences[sequence].toLowerCase()}`,
    hint: (needed: number) => `Label at least ${needed} different couples at each of two levels.`,
    none: "Not trained. No couple is shown a level.",
    trained: (time: string | null) => `Trained ${common.moment(time)}`,
    outdated: "Labels have changed since. Train again to use them.",
    twoLevels: "Leave out intermediate couples",
    train: "Train",
    again: "Train again",
    working: "Training. This can take a minute or two…",
    remove: "Delete these levels",
    methods: { nearest_neighbours: "Nearest neighbours", svm: "SVM", random_forest: "Random forest" },
    results: "Right on couples left out of training",
    columns: ["Method", "Couples", "Eights"],
    confusion: "Which levels get mixed up",
    yours: "Your label",
    taken: (level: keyof typeof levels) => `Called ${level}`,
    importance: "What tells the levels apart",
    importanceHint:
      "Points of accuracy lost when a feature is shuffled. Those that can stand in for each other lose little.",
    noImportance: "No one feature matters by itself: each can stand in for another.",
  },
};
