/** The app's words. The review's, which a report shares, are in index.ts, and a refusal's come with it. */

import type { Api } from "../app/api";
import { text } from ".";

const list = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join(" · ");
export const several = (count: number, thing: string) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const when = (options: Intl.DateTimeFormatOptions) => (time: string | number | null) =>
  time === null ? "" : new Date(time).toLocaleString(undefined, options);
const timeOfDay = when({ timeStyle: "short" });

const sources = { rig: "Rig", phone: "Phone", floor: "Rig, in a group", file: "Motion file" };
const roles: Partial<Record<Api["Role"], string>> & { guardian: string } = {
  owner: "Owner",
  teacher: "Teacher",
  student: "Student",
  guardian: "Guardian",
  screen: "Shared screen",
  operator: "Operator",
};
const kinds = {
  child: "Student, a child",
  student: "Student, an adult",
  guardian: "Guardian",
  teacher: "Teacher",
  owner: "Owner",
};
const lessonStates = { draft: "Needs its video", preparing: "Being prepared", failed: "Could not be prepared" };
const takeStates = { open: "Not finished", capturing: "Being reviewed", recorded: "Recorded", failed: "Did not work" };

export const words = {
  list,
  sources,
  roles,
  day: when({ day: "numeric", month: "short" }),
  moment: when({ dateStyle: "medium", timeStyle: "short" }),
  pageTitle: (title: string) => list(title, text.brand),
  demo: "Demo studio: all its dancing is synthetic.",
  suspended: "This studio is suspended, so nobody can be recorded. Its owner can ask the operator to resume it.",
  loading: "Loading…",
  tryAgain: "Try again",
  name: "Name",
  email: "Email address",
  password: "Password",
  copy: { action: "Copy", done: "Copied", byHand: "Select the text and copy it" },
  missing: { title: "There is no such page", home: "Home" },

  failures: {
    offline: "Eightcount could not be reached. Check your connection, and try again.",
    reload: "This part of Eightcount could not be loaded. Check your connection, and reload the page.",
    unexpected: "Something went wrong in this page. Reload it, and tell your studio if it happens again.",
  },

  sections: {
    lessons: "Lessons",
    classes: "Classes",
    together: "Together",
    moves: "Moves",
    rate: "Ratings",
    tips: "Tips",
    studio: "Studio",
    members: "Members",
    rigs: "Rigs",
    family: "Family",
    dancers: "Dancers",
    studios: "Studios",
    account: "Account",
  },

  signIn: {
    title: "Sign in",
    lead: "New here? Your studio will send you a link.",
    whichStudio: "Which studio?",
  },

  forgot: {
    title: "Forgotten your password?",
    lead: "We will mail you a link for choosing a new one.",
    action: "Send the link",
    sent: "If that address is a member's, a link is on its way. If none comes, ask your studio for one.",
  },

  code: {
    offer: "On a headset or TV?",
    offerHint: "There is no password to type.",
    title: "Sign in with a code",
    lead: (host: string) => `On a phone, sign in at ${host}, open Account, and enter this code.`,
    waiting: "Waiting for the code to be entered…",
  },

  approve: {
    title: "Sign in a headset or TV",
    hint: "Choose “Sign in with a code” on it. Only enter a code from a device that is in front of you.",
    code: "Code",
    who: "Who will use it",
    me: "Me",
    shared: "Any student, with their PIN",
    action: "Sign it in",
    done: "Done. It will sign in within a few seconds.",
  },

  link: {
    opening: "Opening your link",
    failed: "This link did not open",
    welcome: (studio: string) => `Welcome to ${studio}`,
    reset: "Choose a new password",
    password: "New password",
    passwordHint: "At least 10 characters. A few words work well.",
    choose: "Save and sign in",
  },

  consent: {
    title: "Consent",
    of: (child: string) => `Consent for ${child}`,
    asks: (studio: string, guardian: string) => `${studio} is asking ${guardian}.`,
    kept: (takeDays: number, videoDays: number) =>
      `Eightcount compares a dancer's movement with their teacher's, and says what to practise. The studio keeps each take for ${several(takeDays, "day")}. ${videoDays ? `With your consent, it keeps videos for ${several(videoDays, "day")}.` : "It keeps no videos."}`,
    recording: {
      label: "Record and score the dancing",
      hint: "Movement is stored as a moving figure. Only the dancer, their guardians and the studio's staff see it.",
    },
    keeping_video: {
      label: "Keep videos that are handed in",
      hint: "Only if the studio keeps any. Otherwise a video is deleted once its movement has been read.",
    },
    training: {
      label: "Use takes to improve the scoring",
      hint: "Eightcount works just the same without this.",
    },
    save: "Save my choices",
    saved: "Your choices are saved.",
    thanks: "Thank you",
    outcome: (child: string, recording: boolean) =>
      recording ? `${child} can now be recorded and scored.` : `${child} will not be recorded.`,
    toChange: "To change your answer, sign in or ask the studio for another link. You can close this page.",
  },

  dancers: {
    title: "Who is dancing?",
    lead: "Choose your name, then enter your PIN.",
    none: "There are no students yet. A teacher can add them under Members.",
    pin: (name: string) => `PIN for ${name}`,
    go: "Let's dance",
    notMe: "Choose another name",
    finish: "I'm done",
  },

  family: {
    lead: "Hand this device to a child, and it shows only their dancing. Coming back takes your password.",
    none: "No child is linked to you yet. Ask the studio to add you as a guardian.",
    handOver: (name: string) => `Hand to ${name}`,
    progress: "Takes and PIN",
  },

  account: {
    back: "Back to your guardian",
    guardianPassword: "Guardian's password",
    goBack: "Switch back",
    sibling: "Switch to a brother or sister",
    signOut: "Sign out",
    unsent: "A recording on this device has not been handed in. Delete it, and sign out?",
  },

  lessons: {
    lead: "Choose what to practise.",
    staffLead: "Students see each lesson once it is ready.",
    none: "There are no lessons yet. They appear here when a teacher adds them.",
    describe: ({ state, start_s, end_s, has_music }: Api["Lesson"]) =>
      state && state !== "ready"
        ? lessonStates[state]
        : list(text.replay.clock(Math.round(end_s - start_s)), !has_music && "No music"),
  },

  progress: {
    title: "Progress",
    hint: "Takes of the whole lesson at full speed count here. Rig and phone takes are kept apart.",
    measure: "Score to chart",
    bests: "Bests",
  },

  takes: {
    title: "Takes",
    none: "No takes yet.",
    older: "Show older takes",
    describe: ({ source, state, overall, whole }: Api["Take"]) =>
      list(
        source && sources[source],
        state && state !== "reviewed" ? takeStates[state] : overall === null ? text.score(null) : !whole && "Practice",
      ),
  },

  take: {
    title: "Dance review",
    back: "Back to the lesson",
    again: "Dance it again",
    scoring: "Putting your review together. If the rig has lost its connection, this waits until it is back.",
    tracking: "Reading the movement in the clip. You can leave this page: the review will be among the takes.",
    partial: "Part of this take has not come from the rig yet. The review will change when it does.",
    unfinished: "This take has no review, since it was never finished or had no lesson. Go back to start another.",
    discard: "Delete this take",
  },

  studios: {
    all: "All studios",
    none: "No studio yet. Create the first.",
    usage: (students: number, rigs: number) => list(several(students, "student"), several(rigs, "rig")),
    synthetic: "Synthetic",
    suspended: "Suspended",
    inviteAgain: "Invite the owner again",
    add: "New studio",
    name: "Studio's name",
    owner: "Owner's name",
    email: "Owner's email address",
    create: "Create the studio",
  },

  members: {
    add: "Add a member",
    role: "Role",
    kinds,
    childEmail: "A child needs none. You add their guardian next.",
    describe: ({ role, minor, email }: Api["Member"]) => list(minor ? kinds.child : role && roles[role], email),
  },

  member: {
    access: "Signing in",
    noEmail: "This member has no email address, so cannot sign in with a password.",
    getInvitation: "Get an invitation link",
    invitation: { label: "Invitation link", hint: "Send it only to them. It works once, within 14 days." },
    getReset: "Get a password link",
    reset: { label: "Password link", hint: "Send it only to them. It works once, within a day." },
    getPin: "Get a new PIN",
    pinHint: "For the studio's shared screens. It replaces the last PIN, and is shown only now.",
    guardians: "Guardians and consent",
    getConsent: "Get a consent link",
    consent: { label: "Consent link", hint: "Send it only to this guardian. It works once, within 14 days." },
    addGuardian: "Add a guardian",
    linkGuardian: "Add as guardian",
    byLesson: "Progress and clips, by lesson",
  },

  rigs: {
    lead: "A rig is a computer with two or more cameras, which sees dancers in 3D.",
    all: "Your rigs",
    none: "No rig yet. Dancers can still hand in clips.",
    online: "Online",
    offline: "Offline",
    offlineHint: "Check that its computer is on and connected.",
    unpaired: "Not paired",
    renew: "Get a pairing command",
    confirm: (rig: string) => `Remove ${rig}? Takes that it has not sent yet will be lost.`,
    add: "Add a rig",
    nameHint: "Dancers choose it by this name, such as its room's.",
    action: "Add the rig",
    pair: (expiresAt: string | null) => ({
      label: "Run this on the rig's computer",
      hint: `It works once, until ${timeOfDay(expiresAt)}. If Eightcount uses its own certificate, add --ca and that file.`,
    }),
    connect: "Then start it",
  },
};
