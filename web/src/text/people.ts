/** The words of a member's own pages: their family, their account and their data. */

import type { Api } from "../app/api";
import { several, words } from "./app";

const ways = {
  signed_in: "while signed in",
  mailed_link: "through a mailed link",
  copied_link: "through a link from staff",
};
const allowed = { recording: "recording", keeping_video: "keeping videos", training: "improving the scoring" };
const kinds = { own: "A browser or headset", lent: "A child's device", screen: "A shared screen" };

export const peopleWords = {
  answer: ({ consent, consent_record }: Api["Member"], giver?: string) => {
    if (!consent_record) return "";
    const given = (Object.keys(allowed) as (keyof typeof allowed)[]).filter((each) => consent?.[each]);
    const what = given.length ? `Yes to ${given.map((each) => allowed[each]).join(", ")}` : "No to everything";
    const how = consent_record.way ? ` ${ways[consent_record.way]}` : "";
    return `${what}. Answered${giver ? ` by ${giver}` : ""}${how}, ${words.moment(consent_record.given_at)}.`;
  },
  you: "you",
  otherGuardian: "another guardian",
  withdrawing: "Taking consent back stops new takes. Earlier ones stay until they expire or are erased.",

  family: {
    progress: "Progress",
    report: "Term report",
    more: (name: string) => `${name}'s PIN, data and erasure`,
  },

  password: {
    title: "Password",
    hint: "Changing it signs your other devices out.",
    current: "Current password",
    action: "Change the password",
    done: "Your password is changed.",
  },

  signIns: {
    title: "Where you are signed in",
    name: ({ current, device_name, kind }: Api["SignIn"]) =>
      current ? "This device" : device_name || kinds[kind ?? "own"],
    detail: ({ created_at, used_at }: Api["SignIn"]) =>
      words.list(`Since ${words.day(created_at)}`, `last used ${words.day(used_at)}`),
    end: "Sign it out",
    deviceName: "A name for it",
    deviceHint: "Optional. It helps you find it among your sign-ins.",
  },

  data: {
    own: "Your data",
    of: (name: string) => `${name}'s data`,
    hint: "An export is a zip of every record and file. It is personal data, so keep it safe.",
    start: "Make an export",
    making: "Making the export. Keep this page open…",
    download: "Download the export",
    until: (time: string | null) => `This link works until ${words.day(time)}, for you alone.`,
  },

  erase: {
    offer: (name: string) => `Erase ${name}`,
    what: ({ role, minor }: Api["Member"]) =>
      [
        role === "guardian"
          ? "The account and any consent it gave will be deleted. The children's own data stays."
          : "The account and every take, video, score and comment on them will be deleted.",
        (role === "teacher" || role === "owner") && "So will the lessons in which they are the teacher.",
        `This cannot be undone.${minor ? " To only stop recording, take consent back." : ""}`,
      ]
        .filter(Boolean)
        .join(" "),
    type: (name: string) => `Type “${name}” to confirm`,
    mismatch: (name: string) => `That is not “${name}”, so nothing was erased. Type it as it is shown.`,
    action: "Erase for good",
    running: "Erasing",
    done: "Erased",
    working: "Sign-ins have ended. Records, videos and movement are being deleted…",
    rigs: (count: number) =>
      `Waiting for ${several(count, "rig")} that may hold part of a take. The studio should switch it on, or remove it.`,
    complete: "Every part of Eightcount has confirmed that the data is gone.",
    later: { label: "Link to this page", hint: "The erasure goes on if you leave. This link needs no sign-in." },
  },
};
