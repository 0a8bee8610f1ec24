/** The words of making and keeping rehearsals. Those of their review are in group.ts. */

import type { Api } from "../app/api";
import { text } from ".";
import { words as common, several } from "./app";
import { groupWords } from "./group";

const { percent } = groupWords;
const { clock } = text.replay;
const names = (all: string[]) => new Intl.ListFormat("en-GB").format(all);
const SHOWN_NAMES = 4;

const sources = {
  video: { name: "One video", hint: "Everyone in one picture, from a phone that stands still." },
  rig: { name: "On a rig", hint: "Everyone on the floor now. Shows spacing and formation too." },
  takes: { name: "Separate takes", hint: "Takes of one lesson that were danced apart, against a leader." },
  files: { name: "Motion files", hint: "One for each dancer, on one clock, or a C3D or TRC with several." },
};
const titleOf = ({ title, lesson_title }: Api["Rehearsal"]) => title || lesson_title || "Rehearsal";

function dancersOf({ dancers }: Api["Rehearsal"]): string {
  const all = dancers.map((each) => each.name);
  return names(all.length > SHOWN_NAMES ? [...all.slice(0, 3), `${all.length - 3} others`] : all);
}

export const togetherWords = {
  sources,
  titleOf,
  dancersOf,
  describe: (rehearsal: Api["Rehearsal"]) =>
    common.list(
      common.moment(rehearsal.danced_at),
      rehearsal.title && rehearsal.lesson_title,
      rehearsal.source && sources[rehearsal.source].name,
    ),
  states: {
    open: "Not recorded yet",
    tracking: "Finding the dancers",
    matching: "Say who is who",
    failed: "Did not work",
  },
  tabs: { label: "This rehearsal", review: "Review", rate: "Rate", settings: "Settings", couple: "As a couple" },
  leader: "Leader",
  leaderHint: "Without one, each dancer is compared with the group.",
  leaderOfTwoHint: "With a leader, the two and their guardians can see their review as a couple.",
  noLeader: "Nobody",
  teacherLeads: "The lesson's teacher",

  list: {
    lead: "How together a group or a couple dances: in shapes, in timing and on the floor.",
    add: "New rehearsal",
    levels: "Couples' levels",
    all: "Rehearsals",
    none: "No rehearsals yet. Film the group on a phone, or record it on a rig, and see who is off and where.",
  },

  add: {
    how: "Where the dancing comes from",
    title: "Title",
    titleHint: "Optional.",
    lesson: "Lesson",
    noLesson: "No lesson",
    lessonHint: "With a lesson, its counts are used and its rehearsals are compared with each other.",
    bpm: "Tempo (bpm)",
    bpmHint: "Optional. It tells where the counts are.",
    bpmOfVideo: "Optional. Left empty, the beats are taken from the video's sound.",
    next: "Next",
    noLessons: "Separate takes need a lesson that dancers have danced. Make one under Lessons, or choose another way.",
    takesHint: "Choose two or more dancers. Each one's newest whole take is offered first.",
    tooFewTakes: "Fewer than two dancers have a reviewed take of this lesson. Give it as homework, or choose another.",
    takeOf: (name: string) => `Take of ${name}`,
    chooseTwo: "Tick at least two dancers.",
    compare: "Compare them",
  },

  upload: {
    video: {
      label: "Video of the group",
      hint: "Everyone from head to toe, with the music playing aloud. Keep the camera still and mirrors out of view.",
    },
    files: {
      label: "Motion files",
      hint: "Choose them all at once: .npz, .bvh, .c3d or .trc. They must share one clock and one floor.",
    },
    send: "Find the dancers",
    again: "Upload another recording",
    resumes: "If the upload is cut off, choose the same file here again, and it carries on.",
  },

  rig: {
    none: "This studio has no rig yet. Make the rehearsal from a video instead, or",
    sees: (count: number) =>
      count ? `The rig sees ${count === 1 ? "1 person" : `${count} people`}.` : "The rig sees nobody yet.",
    ready: "After you press Start there are three seconds to take your places, then four clicks.",
    music: "The lesson's music plays from this device.",
    noMusic: "Play your music in the room.",
    stop: "Stop and find the dancers",
  },

  tracking: {
    progress: (share: number) => `Following each dancer: ${percent(share)}`,
    rig: "Waiting for the rig to send the recording…",
    hint: "You can leave this page. The rehearsal will be waiting in your list.",
  },

  match: {
    title: "Who is who?",
    hint: "Leave a reflection or a passer-by as nobody. Someone who left and came back may be here twice.",
    person: (number: number) => `Person ${number}`,
    nobody: "Nobody: delete",
    barred: (name: string) => `${name} (no consent to record)`,
    plan: "Where each was first seen. Each square is a metre.",
    seen: ({ first_seen_s, last_seen_s, seen_share }: Api["RehearsalTrack"]) =>
      `${clock(first_seen_s)}–${clock(last_seen_s)}, seen for ${percent(seen_share)}`,
    kept: "What will be kept",
    takes: (all: string[]) =>
      all.length
        ? `The movement of ${names(all)}, as ${all.length === 1 ? "their own take" : "one take each"}.`
        : "Nobody's movement, so far.",
    deleted: (count: number) => `Nothing of the ${count === 1 ? "person" : `${count} people`} left as nobody.`,
    picture: (number: number) => `Picture ${number}`,
    keepVideo: "Keep the video: nobody else is in the picture",
    keepVideoHint: "Watch it first. Someone at the back or in a mirror may not have been found.",
    videoKept: (days: number) => `The video, for ${several(days, "day")}, or until a dancer withdraws consent.`,
    videoGoes: (why: string) => `Not the video, ${why}. The review and its clips will show avatars.`,
    why: {
      studio: "since your studio keeps none",
      bystanders: "since it shows people who could not be tracked",
      unmatched: "since not everyone in it is matched",
      consent: (all: string[]) => `since there is no consent for video of ${names(all)}`,
      unticked: "unless you tick the box",
    },
    expires: (time: string | null) => `Unless you do this by ${common.moment(time)}, all of it is deleted.`,
    chooseTwo: "Match at least two different dancers. If only one was found, delete this rehearsal and record again.",
    confirm: "Keep these dancers",
  },

  review: {
    working: "Comparing the dancers…",
    clip: "Download",
    avatarClip: "As avatars",
    clipName: (title: string, counts: [number, number]) => `${title}, counts ${counts.join("-")}.mp4`,
    moves: "Moves that were found",
    takes: "Each dancer's own review",
    takesHint: "Against the lesson's teacher. A dancer sees only their own.",
  },

  differ: {
    title: "Counts where dancers are meant to differ",
    hint: "A canon, a solo or a partner's part. They are left out of the scores.",
    from: "From count",
    to: "To count",
    add: "Mark",
    remove: "Score these again",
  },

  settings: {
    title: "Settings",
    one: "Time of a count 1 (seconds)",
    oneHint: "From the recording's start. Changing this or the tempo deletes the rehearsal's ratings.",
    save: "Save",
    saved: "Saved.",
    removing: "Deleting",
    remove: "Delete this rehearsal",
    removeHint: "Its video and its ratings go with it. This cannot be undone.",
    withTakes: "Delete each dancer's take of it too",
    confirm: (title: string) => `Delete “${title}” for good?`,
  },

  rate: {
    question: (counts: [number, number]) => `How alike are their shapes on ${text.counts(counts).toLowerCase()}?`,
    hint: "Scores are hidden here, so that they do not sway you. Keys 1 to 5 rate, and move on.",
    scale: ["Very bad", "Poor", "Fair", "Good", "Excellent"],
    eights: "Eights to rate",
    eight: (counts: [number, number], rating?: string) => `${text.counts(counts)}: ${rating ?? "not rated"}`,
    done: (rated: number, all: number) => `${rated} of ${several(all, "eight")} rated.`,
    clear: "Clear this rating",
    again: "Save my ratings again",
    nothing: "No counts of this rehearsal could be scored, so there is nothing to rate.",
  },

  fit: {
    title: "Score as your studio does",
    hint: "Rate the eights of several rehearsals, each under Rate. Eightcount then learns which limbs matter to you, and uses that only if it predicts your ratings better.",
    action: "Fit to our ratings",
    inUse: "In use: your studio's fit",
    standard: "In use: the standard score, in which all limbs count equally",
    errors: ({ fitted_error, standard_error, ratings, rehearsals }: Api["SynchronyFit"]) =>
      fitted_error === null || standard_error === null
        ? ""
        : `On rehearsals that it had not seen, the fit was ${fitted_error.toFixed(1)} points from your ratings, and the standard score ${standard_error.toFixed(1)} (${several(ratings, "rating")} of ${several(rehearsals, "rehearsal")}, on a scale of 1 to 10).`,
    undo: "Go back to the standard score",
  },
};
