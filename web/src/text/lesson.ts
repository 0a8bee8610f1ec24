/** The lesson's page, and handing in a video. */

export const lessonWords = {
  edit: "Edit",
  unfinished: "This lesson is not ready yet. Choose another, or ask your teacher.",
  noConsent: (minor: boolean): string =>
    minor
      ? "Nothing can be recorded until a guardian agrees. A teacher can send them a consent link."
      : "Nothing can be recorded without the dancer's consent. They can give it under Account.",

  learn: "Learn it",
  learnHint: "Follow the teacher at your own speed, and loop the counts that you find hard.",
  practise: "Practise",
  headset: "In a headset",

  scored: "Get scored",
  scoredHint: "Dance it through, and see what went well and one thing to fix.",
  record: "Record with this camera",
  onRig: "With the studio's cameras",
  waiting: "A recording on this device has not been handed in yet.",
  seeWaiting: "See the recording",

  clip: "Upload a clip instead",
  clipHint: (hasMusic: boolean) =>
    `Stand the phone about three big steps away, so that it sees head to toe.${hasMusic ? " Play this music aloud while filming." : ""}`,
  music: "The lesson's music",
  file: "Video",
  handIn: "Hand in",
  sending: (share: number) => `Uploading: ${Math.floor(100 * share)}%`,
  offline: "The connection is lost. Keep this page open, and the upload carries on when it is back.",
};
