import type { Api } from "../app/api";
import { text } from ".";
import { several, words } from "./app";

const seconds = (time_s: number) => `${time_s.toFixed(1)} s`;
const count = (value: number) => `${Math.floor(value)}${value % 1 ? " and" : ""}`;
export const rangeOf = ({ first_count, last_count }: Api["CountRange"]): [number, number] => [first_count, last_count];

interface Placed {
  counts?: Api["CountRange"] | null;
  start_s?: number;
  end_s?: number;
}

const where = ({ counts, start_s = 0, end_s = 0 }: Placed) =>
  counts ? text.counts(rangeOf(counts)) : `${start_s.toFixed(1)}–${seconds(end_s)}`;

export const moveWords = {
  where,
  staffLead: "Name a move once, and it is found in lessons, free practice and groups.",
  lead: "The moves that your teachers have named, and how yours are coming on.",
  none: "Your teachers have not named a move yet.",
  examples: (examples: number) => (examples ? several(examples, "example") : "Needs an example"),
  updating: "The examples have changed, so the moves are being looked for again…",

  add: {
    title: "Name a move",
    hint: "Open a lesson's steps, and mark the counts in which the move is danced. Two or three examples are enough.",
    lesson: "Lesson",
    open: "Open its steps",
    noLesson: "Publish a lesson first.",
  },

  move: {
    examples: "Examples",
    hint: "More examples, by other dancers or at other tempos, make it easier to find.",
    none: "It has no example, so it is not looked for. Mark one in a lesson's steps.",
    remove: "Remove",
    settings: "Name",
    name: "Move's name",
    rename: "Rename",
    renamed: "Renamed everywhere, in earlier reviews too.",
    delete: "Delete this move",
    confirm: (name: string) => `Delete “${name}” and its examples? Lessons, takes and scores are kept.`,
  },

  steps: {
    title: "Step by step",
    hint: "The poses that the routine passes through.",
    moves: (names: string[]) => `Its moves: ${names.join(", ")}.`,
    open: "Step through it",
    lead: "Use the arrow keys, or swipe the figure.",
    none: "No pose stands out here: too little movement was seen.",
    pose: "Key pose",
    nearby: "Poses nearby",
    previous: "Previous",
    next: "Next",
    mirror: "Show as in a mirror",
    video: "The teacher's video at this pose",
    sides: { left: "Left side", right: "Right side" },
    short: (pose: Api["KeyPose"]) =>
      pose.count === null ? seconds(pose.time_s) : count(pose.count).replace(" and", "&"),
    at: (pose: Api["KeyPose"]) => (pose.count === null ? `At ${seconds(pose.time_s)}` : `Count ${count(pose.count)}`),
    number: (index: number, all: number) => `Pose ${index + 1} of ${all}`,
  },

  found: {
    title: "Moves found",
    none: "No move has been named yet, so there is none to look for.",
    name: (stretch: Api["MoveStretch"]) =>
      stretch.move_id ? stretch.name : stretch.unseen ? "Out of view" : "Unknown",
    detail: (stretch: Api["MoveStretch"]) =>
      words.list(where(stretch), stretch.mirrored && "other side", stretch.marked && "an example"),
    showAll: (all: number) => `Show all ${all}`,
    back: "Back to the take",
    inTake: "Step through this take",
  },

  mark: {
    title: "Mark an example",
    lessonHint: "Mark the move once through, from its first count to its last. Four or eight counts work best.",
    takeHint: "Mark the move once through. It is used only while this dancer's consent allows training.",
    name: "Move's name",
    counts: ["First count", "Last count"],
    seconds: ["From second", "To second"],
    here: ["Starts at this pose", "Ends at this pose"],
    save: "Mark as an example",
    saved: (name: string) => `Marked as “${name}”.`,
  },

  scores: {
    title: "By move",
    reviewHint: "The same scores, for the counts in which each move is danced.",
    progressHint: "Each move's latest score, and how it has gone over whole takes.",
    none: "Once a lesson with a named move has been danced in full, its score shows here.",
    workOn: (criterion: string) => `work on ${criterion.toLowerCase()}`,
    takes: (takes: number) => several(takes, "take"),
    findings: (ranks: number[]) =>
      ranks.length > 0 && `see ${ranks.length === 1 ? "moment" : "moments"} ${ranks.join(", ")}`,
    practise: "Practise",
    practiseLabel: (name: string) => `Practise ${name}`,
  },

  practice: {
    title: "Free practice",
    lead: "Dance whatever you like. The named moves in it are found, and nothing is scored.",
    start: "Record free practice",
    phone: "With a phone",
    phoneHint: "Film your whole body, from head to feet, or choose a clip that you have.",
    rig: "On a rig",
    stop: "Stop and find the moves",
    back: "All free practice",
    confirm: "Delete this take for good?",
  },
};
