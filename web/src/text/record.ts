/** Recording with the device's own camera. */

import type { Api } from "../app/api";

const UPLOAD_INSTEAD = "Or go back to the lesson and upload a clip.";

export const recordWords = {
  lead: (dancer: string) => `Record ${dancer || "yourself"} with this camera`,
  back: "Back to the lesson",
  steps: [
    "Stand this device up, with its screen towards you.",
    "Take three big steps back, until it sees you from head to toe.",
    "Turn the sound up, or wear headphones. It counts you in, and stops by itself.",
  ],
  handsFree: "Start hands-free",
  timer: (seconds: number) => `Start in ${seconds} seconds`,
  whoSees: "Who sees it",
  stills:
    "To tell when you are in frame, a hands-free start sends small pictures to Eightcount, which never keeps them. The timer sends none.",
  privacy: "No sound is recorded, and the video stays on this device until you hand it in.",
  showsVideo: "Follow the teacher's video, not the figure",

  floor: "Recording",
  selfView: "You, as in a mirror",
  teacher: "The teacher",
  opening: "Allow the camera",
  hints: {
    in_frame: "Good. Stay there",
    nobody: "Step into view",
    step_back: "Step back",
    feet_out: "Feet out of view.\nStep back",
    head_out: "Head out of view.\nStep back",
    move_left: "Move left",
    move_right: "Move right",
    come_closer: "Come closer",
  } satisfies Record<Api["FramingHint"], string>,
  noGuide: "No connection to the guide.\nUse the timer",
  takeYourPlace: "Take your place",
  getReady: "Get ready",
  recording: "Recording",
  done: "Well done",
  cancel: "Cancel",
  stop: "Stop",

  watch: "Happy with it?",
  watchHint: "Watch it first if you like. It has no sound.",
  yourRecording: "Your recording",
  again: "Record again",
  discard: "Discard",
  kept: "It is kept on this device for a day, even if you close this page.",
  notKept: "It is not saved on this device, so stay on this page until it is handed in.",

  failures: {
    insecure: `A browser offers its camera only on a secure page. Ask your studio for Eightcount's https address. ${UPLOAD_INSTEAD}`,
    unsupported: `This browser cannot record. Update it, or try Safari or Chrome. ${UPLOAD_INSTEAD}`,
    refused: `The camera is not allowed. Allow it in this site's settings, beside the address bar, and start again. ${UPLOAD_INSTEAD}`,
    noCamera: `No camera was found. Connect one, or open this page on a phone. ${UPLOAD_INSTEAD}`,
    busy: "The camera did not start. Close any other app that is using it, and start again.",
    hidden: "Recording stopped because this page was hidden. Keep it in front next time.",
    cameraLost:
      "Recording stopped because the camera was taken away, perhaps by a call. Do Not Disturb keeps calls out.",
    soundLost: "Recording stopped because the sound was taken away, perhaps by a call. Do Not Disturb keeps calls out.",
    recorder: "Recording stopped by itself, perhaps because this device is full. Make some room.",
    neverInFrame: "The camera never saw all of you, so it was turned off. Stand it further away, or use the timer.",
    handInPart: "Record again, or hand in the part that you danced.",
  },
};
