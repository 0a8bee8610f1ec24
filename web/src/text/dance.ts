/** The words of practising and getting scored. */

export const danceWords = {
  back: "Back to the lesson",
  floor: "Dance floor",
  stage: (hasDancer: boolean) =>
    `${hasDancer ? "The teacher and you, live" : "The teacher"}. The arrow keys move the teacher, and Home brings them back.`,
  moving: "The arrows move the teacher. Press OK or Enter when done.",
  you: "You",
  outOfView: "You are not in view",
  intro: "Intro",
  count: (count: number) => `Count ${count}`,
  freestyle: "Freestyle: dance your own way",

  rewind: "Rewind",
  view: "View",
  views: { mirror: "Mirror", front: "Front", back: "Back" },
  video: "Teacher's video",
  liveScores: "Live scores",
  fullScreen: "Full screen",
  headset: "Dance in your headset",
  getScored: "Get scored",
  getScoredByCamera: "Get scored by camera",
  stop: "Stop",
  review: "See review",
  scores: "Scores so far",
  bands: { high: "Great", middle: "Good", low: "Keep going", none: "Not scored" },

  chooseLoop: "Loop",
  cancelLoop: "Cancel",
  endLoop: "End loop",
  stripHint: "Press a count to go there.",
  pick: (first: number | null) =>
    first ? `From count ${first}. Now press the last.` : "Press the loop's first count.",
  looping: (first: number, last: number) =>
    first === last ? `Looping count ${first}` : `Looping counts ${first}–${last}`,
  loopSection: (name: string) => `Loop ${name}`,
  countButton: (count: number, isLooped: boolean, isFreestyle: boolean, cue?: string) =>
    [`Count ${count}`, isLooped && "in the loop", isFreestyle && "freestyle", cue].filter(Boolean).join(", "),

  rig: "Studio cameras",
  where: "Where are you dancing?",
  unasked: "Nothing is recorded until you choose.",
  elsewhere: "Somewhere else",
  connecting: "Connecting to the rig…",
  ready: (rig: string) => `${rig} is ready. It records whatever you play.`,
  recording: (rig: string) => `Recording on ${rig}.`,
  unrecorded: "You can practise, but nothing is recorded.",
  saving: "Saving your take…",
  starting: "Starting the rig…",
  takeYourPlace: "Take your place. The music comes after 5, 6, 7, 8.",
  scoring: "Dance it through. Your review opens as the music ends.",
  pausedTake: "Paused. Play on, or stop to see your review.",
  fetchingMusic: "Getting the music at this speed…",

  noSound: "The browser has not let the sound start. Press Play.",
  noWebGl: "This browser cannot draw the figures. You can still dance to the music and get your scores.",
  noVideo: "The video did not load. Check your connection, then switch it off and on.",
  noFeet: "The cameras cannot see your feet. Step back, towards the middle of the floor.",
  offline: "The connection is lost. Check the Wi-Fi: this page keeps trying.",
  offlineInTake: "The connection is lost, but the rig is still recording. Carry on, and keep this page open.",

  delay: {
    title: "Sound delay",
    why: "Bluetooth speakers and headphones play late, which would count against your timing. This takes ten seconds.",
    start: "Start the tap test",
    tap: "Tap on each click",
    done: "Finished",
    taps: (taps: number) => `Taps: ${taps}`,
    how: "Listen, and tap the button or press Space with each click.",
    again: "Test again",
    reset: "Reset the delay",
    setting: (extra_s: number) =>
      extra_s
        ? `This device allows for ${Math.round(1000 * extra_s)} ms more than the browser reports. Reset it if you change speakers.`
        : "This device uses the delay that the browser reports.",
    outcomes: {
      too_few: "There were too few taps, so nothing was changed. Turn the sound up, and test again.",
      uneven: "Those taps were uneven, so nothing was changed. Test again, with your eyes closed.",
      no_sound: "The browser has not let the sound start. Test again.",
    },
  },

  keys: {
    title: "Keys and remotes",
    list: [
      ["Space or K", "Play or pause"],
      ["R", "Rewind"],
      ["J and L", "Four counts back or on"],
      ["[ and ]", "Start or end the loop at this count"],
      ["X", "End the loop"],
      ["− and +", "Slower or faster"],
      ["V", "Change the view"],
      ["F", "Full screen"],
      ["S", "Stop, and see the review"],
      ["Arrows and OK", "Move between the buttons, and press one"],
      ["Drag the teacher", "Place them anywhere. Drag elsewhere to look around"],
    ],
  },
};
