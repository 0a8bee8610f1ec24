/** The words of making and editing a lesson. Warnings about a recording come from the service. */

import type { Api } from "../app/api";
import { several } from "./app";

type Range = Pick<Api["CountRange"], "first_count" | "last_count">;

const counts = ({ first_count, last_count }: Range) =>
  first_count === last_count ? `Count ${first_count}` : `Counts ${first_count}–${last_count}`;
const clock = (time_s: number) => {
  const whole_s = Math.round(Math.max(time_s, 0));
  return `${Math.floor(whole_s / 60)}:${`${whole_s % 60}`.padStart(2, "0")}`;
};
const percent = (share: number) => `${Math.round(100 * share)}%`;

export const editWords = {
  counts,
  newTitle: "New lesson",
  newLead: "Dance it once. Students see nothing until you publish.",
  title: "Title",

  source: {
    how: "Where the dance comes from",
    tabs: { video: "Upload a video", rig: "Record on a rig" },
    hint: "One video is enough. Keep your whole body in view, and play the music aloud. Counting over it is fine.",
    video: "Video from the front",
    back_video: "Video from behind",
    backHint: "Instead, or as well. Students can then follow you from behind.",
    music: "Clean music",
    musicHint: "Optional. Students hear this in place of the video's sound.",
    noVideo: "Choose a video, from the front or from behind.",
    send: "Make the lesson",
    sending: (share: number) => `Uploading: ${percent(share)}`,
    offline: "Waiting for the connection. The upload will carry on.",
  },

  rig: {
    none: "This studio has no rig yet. Upload a video instead, or",
    add: "pair a rig",
    which: "Rig",
    music: "Music",
    musicHint: "Optional. It plays from this device while you dance.",
    unplayable: "This browser cannot play that file. Choose an MP3, M4A or WAV file.",
    figure: "You, as the rig sees you",
    start: "Start recording",
    stop: "Stop and make the lesson",
    ready: "Ready. After you press Start there are three seconds to take your place, then four clicks.",
    connecting: "Connecting to the rig…",
    unseen: "Step in front of the cameras.",
    placing: "Take your place…",
    recording: (time_s: number) => `Recording: ${clock(time_s)}`,
    storing: "Waiting for the rig to send the recording…",
    notStored: "The rig has not sent the whole recording. Check its connection.",
    again: "Use that recording",
  },

  preparing: {
    steps: {
      waiting: "Waiting for its turn",
      listening: "Listening to the music",
      looking: "Looking for people",
      tracking: "Following your movement",
      counting: "Finding the counts",
    },
    progress: (step: string, share: number) => `${step}: ${percent(share)}`,
    hint: "You can leave this page. The lesson will be waiting in your list.",
    choose: "Who is teaching?",
    chooseHint: "Several people are in view. A ring marks whom each picture shows. Do not choose a reflection.",
    person: (number: number) => `Person ${number} from the left`,
    cancel: "Use another video",
  },

  status: {
    never: "Draft: students cannot see it yet",
    changed: (version: number) => `Changes not published: students have version ${version}`,
    live: (version: number) => `Published as version ${version}`,
    archived: "This lesson is in the archive, so students cannot dance it.",
  },
  publish: "Publish",
  open: "Open the lesson",
  undo: "Undo",

  stage: "The teacher's figure, as it was captured",
  noWebGl: "This browser cannot draw the figure.",
  video: "The teacher's video",
  otherVideo: "Other video",
  play: "Play",
  pause: "Pause",
  clicks: "Clicks",
  noSound: "The browser would not play sound. Press Play again.",
  wave: "Place in the music",
  position: (count: number) => (count < 1 ? `${1 - count} before count 1` : `Count ${count}`),
  waveHint: "Click a count, or drag over several.",
  keys: "Keys",
  shortcuts: [
    ["Space", "Play or pause"],
    ["← →", "A count back or on. With Shift, select"],
    ["↑ ↓", "An eight on or back"],
    ["1", "This is the 1"],
    [", .", "Counts earlier or later"],
    ["T", "Tap the tempo"],
    ["I O", "Start or end here"],
    ["N C F", "Section, cue or freestyle"],
    ["Z", "Undo"],
  ],

  checks: {
    title: "Checks",
    none: "Your recording was checked, and nothing needs mending.",
    several: (count: number) => several(count, "warning"),
  },

  grid: {
    title: "Tempo and the 1",
    hint: "The high click should fall on your 1.",
    tempo: "Tempo (bpm)",
    set: "Set",
    tap: "Tap",
    tapping: (left: number) => `Tap ${left} more`,
    halve: "Half",
    double: "Double",
    one: "This is the 1",
    move: "Move all counts",
    shifts: { early: "Earlier", late: "Later", half: "By half a count" },
  },

  trim: {
    title: "Trim",
    kept: (start_s: number, end_s: number, whole_s: number) =>
      `Students get ${clock(start_s)} to ${clock(end_s)} of ${clock(whole_s)}. Nothing is lost by trimming.`,
    start: "Start here",
    end: "End here",
    whole: "Keep it all",
  },

  marks: {
    title: "Sections and cues",
    from: "From count",
    to: "To count",
    name: "Section name",
    addSection: "Name",
    cue: "Cue",
    addCue: "Add cue",
    freestyle: "Freestyle",
    markFreestyle: "Mark as freestyle",
    kinds: { section: "Section", cue: "Cue", freestyle: "Not scored" },
    none: "Nothing is marked yet. Choose some counts above.",
    remove: "Remove",
    removeOne: (name: string) => `Remove ${name}`,
  },

  about: {
    title: "This lesson",
    rename: "Rename",
    showVideo: "Show my video to students",
    showVideoHint: "Leave it off if others are in view who have not agreed.",
    archive: "Move to the archive",
    restore: "Bring it back",
    discard: "Discard the changes",
    confirmDiscard: "Discard everything that has not been published?",
    replace: "Use another recording",
    replaceHint: "Its counts and markings start afresh. Students keep what is published until you publish again.",
  },
};
