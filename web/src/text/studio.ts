/** The words of the pages that run a studio: members, the roster, settings and the audit log. */

import type { Api } from "../app/api";
import { several, words } from "./app";

const standings: Record<Api["Standing"], string> = {
  no_guardian: "No guardian",
  not_asked: "Not asked yet",
  asked: "Waiting for consent",
  refused: "Recording refused",
  agreed: "May be recorded",
  minor: "Children",
  not_invited: "Not invited",
  invited: "Invited",
  no_pin: "No PIN",
  removed: "Removed",
};

const columns: Record<Api["RosterColumn"], string> = {
  ignored: "Not imported",
  name: "Full name",
  first_name: "First name",
  last_name: "Last name",
  birth_date: "Birth date",
  age: "Age",
  email: "Own email",
  role: "Role",
  class: "Class",
  guardian_name: "Guardian's name",
  guardian_first_name: "Guardian's first name",
  guardian_last_name: "Guardian's last name",
  guardian_email: "Guardian's email",
  second_guardian_name: "Second guardian's name",
  second_guardian_first_name: "Second guardian's first name",
  second_guardian_last_name: "Second guardian's last name",
  second_guardian_email: "Second guardian's email",
};

const orders = { day_first: "Day first", month_first: "Month first", year_first: "Year first" };
const calendarDay = (date: string) =>
  new Date(date).toLocaleDateString(undefined, { dateStyle: "long", timeZone: "UTC" });
const names = (people: Api["Relative"][]) => people.map((each) => each.name).join(", ");
const kind = ({ role, minor }: Pick<Api["Member"], "role" | "minor">) =>
  minor ? words.members.kinds.child : role && words.roles[role];
const additions = (plan: Api["RosterPlan"]) =>
  [
    plan.new_students && several(plan.new_students, "student"),
    plan.new_guardians && several(plan.new_guardians, "guardian"),
    plan.new_teachers && several(plan.new_teachers, "teacher"),
    plan.new_classes.length && `${plan.new_classes.length} ${plan.new_classes.length === 1 ? "class" : "classes"}`,
  ]
    .filter(Boolean)
    .join(", ");

export const studioWords = {
  standings,
  more: "Show more",
  save: "Save",
  saved: "Saved.",
  print: "Print",

  members: {
    tabs: { "": "Everyone", add: "Add", import: "Import", consent: "Consent", invite: "Invite", cards: "Cards" },
    tabsLabel: "Pages about members",
    search: "Search by name or address",
    show: "Show",
    everyone: "Everyone",
    roles: { student: "Students", guardian: "Guardians", teacher: "Teachers", owner: "Owners" },
    found: (count: number) => several(count, "member"),
    none: "Nobody matches. Try fewer letters, or show everyone.",
    noCandidate: "Nobody matches. Try other letters.",
    candidate: (member: Api["Member"]) => words.list(member.name, member.email || kind(member)),
    add: "Add the member",
    alone: "It is just you so far. Bring in the spreadsheet that you already have, or add members one by one.",
    importRoster: "Import a roster",
    describe: ({ member, guardians, children }: Api["RosterMember"]) =>
      words.list(
        member && kind(member),
        member?.email,
        guardians.length > 0 && `in the care of ${names(guardians)}`,
        children.length > 0 && `for ${names(children)}`,
      ),
  },

  member: {
    details: "Details",
    changeWarning:
      "A new role or address ends this member's password, PIN, links and sign-ins, and a child who becomes an adult loses their guardians. Go on?",
    children: "Children",
    open: "Their page",
    guardianName: "Guardian's name",
    guardianEmail: "Guardian's email address",
    unlink: "Unlink",
    confirmUnlink: (guardian: string, child: string) =>
      `${guardian} will no longer see ${child}'s dancing, and any consent that they gave will lapse. Go on?`,
    findGuardian: "Find someone who is a member",
    orNew: "Or add someone new",
    mailed: "It has also been mailed to them.",
    remove: "Remove from the studio",
    confirmRemove: (name: string) =>
      `Remove ${name}? Their sign-ins end and a student's seat is freed. Their takes stay, and you can restore them.`,
    removed: "This member has been removed. Their takes stay until they expire or are erased.",
    restore: "Restore",
    audit: "Who saw or changed their data",
  },

  consent: {
    title: "Ask for consent",
    hint: "A child is recorded only once a guardian agrees. Each guardian gets a link that needs no account.",
    action: "Ask everyone who has not been asked",
    again: "Also those who have not answered yet",
    list: "Every child's consent",
    none: "No child is in this list.",
    missing: {
      no_guardian: "Add a guardian, then ask them.",
      not_asked: "No request is open.",
      asked: "Asked, and no answer yet.",
    } as Partial<Record<Api["Standing"], string>>,
  },

  invite: {
    title: "Invite adults",
    hint: "Guardians, adult students and staff choose a password by a link. Children use a PIN or a guardian's device.",
    action: "Invite everyone who has no invitation",
    again: "Also those who have not accepted yet",
    list: "Not signed in yet",
    none: "Nobody is in this list.",
  },

  slips: {
    againHint: "Their earlier links stop working.",
    mails: "Links are mailed. You get the rest to print or copy.",
    noMail: "This service sends no mail, so you get the links to print or copy.",
    nobody: "Nobody was waiting for a link.",
    mailed: (count: number) => `${several(count, "link")} will be mailed within minutes.`,
    toHand: (count: number) =>
      `${several(count, "link")} to hand out, shown only now. Whoever holds one can use it, so give each only to the person it names.`,
    invite: (studio: string) => `Join ${studio}. Scan the code, and choose a password.`,
    consent: (studio: string, child: string) =>
      `${studio} asks whether it may record ${child}. Scan the code to answer.`,
    until: (time: string | null) => `It works once, until ${words.day(time)}.`,
    link: (name: string) => `Link for ${name}`,
    code: "QR code",
    back: "Done",
  },

  cards: {
    title: "Sign-in cards",
    hint: "Each card has a student's name and PIN. A PIN works only on a screen that your staff have signed in, so a lost card opens nothing elsewhere.",
    whose: "For",
    all: "All students",
    renew: "Also for students who already have a PIN",
    renewHint: "A PIN cannot be looked up, so every card has a new one. Old cards stop working.",
    confirm: "Every student in this choice gets a new PIN, and their old card stops working. Go on?",
    action: "Make the cards",
    nobody: "No student in this choice lacks a PIN. To replace their cards, tick the box.",
    ready: (count: number) => `${several(count, "card")}. The PINs work from now, and are shown only on this page.`,
    pin: "PIN",
    how: "On a studio screen, choose your name and enter your PIN. Lost this card? Tell your teacher.",
  },

  roster: {
    title: "Import your roster",
    hint: "An Excel workbook (.xlsx) or a CSV file, with a row for each person. Nothing is saved until you have checked it.",
    file: "Roster",
    fileHint: "Names are enough. Birth dates, guardians, emails and classes are used if they are there.",
    kept: "The file and its birth dates are not kept: only whether each student is under 18.",
    tooLarge: "That file is over the limit of 3 MB. Save only the roster's sheet, without pictures.",
    empty: "That file is empty. Choose the one with your roster.",
    another: "Import another",
    sheet: "Sheet",
    sheetHint: "One sheet is read at a time. If others list dancers too, import each in turn.",
    columnsTitle: "Columns",
    columnsHint: "Check what each column holds.",
    columns,
    heading: ({ text }: Api["RosterHeading"], at: number) => text || `Column ${at + 1}`,
    noHeader: "There are no headings: the first row is a person",
    dates: "How are the dates written?",
    dateQuestion: ({ line, text }: Api["DateQuestion"]) => `Line ${line} has “${text}”. Which day is that?`,
    reads: ({ order, date }: Api["DateReading"]) => `${calendarDay(date)} (${order && orders[order].toLowerCase()})`,
    rows: "What will happen",
    outcomes: { added: "New", updated: "Updated", unchanged: "No change", skipped: "Left out", problem: "Problem" },
    line: ({ line, name }: Api["RosterRow"]) => words.list(`Line ${line}`, name),
    describe: (row: Api["RosterRow"]) =>
      words.list(
        kind(row),
        row.email,
        ...row.guardians.map(({ name, email }) => `Guardian: ${name}${email && email !== name ? ` (${email})` : ""}`),
        row.classes.length > 0 && `In ${row.classes.join(" + ")}`,
      ),
    skip: "Leave out",
    putBack: "Put back",
    confirm: "Add as a new person",
    skipAll: "Leave out every row with a problem",
    summary: (plan: Api["RosterPlan"]) =>
      `${additions(plan) ? `Adds ${additions(plan)}` : "Adds nobody new"}. Your plan has ${several(plan.free_seats, "free seat")}.`,
    action: "Import the roster",
    done: "The roster is imported",
    added: (plan: Api["RosterPlan"]) => (additions(plan) ? `Added ${additions(plan)}.` : "Nobody new was added."),
    next: { consent: "Ask for consent", invite: "Invite adults", cards: "Print sign-in cards" },
  },

  studio: {
    tabs: { "": "Settings", audit: "Audit log", data: "Export and erasure" },
    tabsLabel: "Pages about the studio",
    settings: "Name and retention",
    takeDays: { label: "Days to keep takes", hint: "With their scores, comments and ratings, and the audit log." },
    videoDays: {
      label: "Days to keep homework videos",
      hint: "Only where a guardian or an adult dancer allows it. With 0, a video goes once its movement is read.",
    },
    confirmShorter: (takeDays: number | false, videoDays: number | false) =>
      `Within about an hour, this deletes for good ${[
        takeDays !== false && `every take and audit entry older than ${several(takeDays, "day")}`,
        videoDays !== false && (videoDays ? `every video older than ${several(videoDays, "day")}` : "every kept video"),
      ]
        .filter(Boolean)
        .join(", and ")}. Go on?`,
    plan: "Plan and usage",
    planHint: "A full plan never blocks a take. For a larger one, ask whoever runs Eightcount for you.",
    limits: { seats: "Students", rigs: "Rigs", storage_mb: "Storage, MB" },
    used: (used: number, most: number) => `${Math.round(used).toLocaleString()} of ${most.toLocaleString()}`,
    everything: "The whole studio",
    eraseWhat:
      "Every member, lesson, take and video will be deleted, and the rigs disconnected. This cannot be undone, so make an export first.",
    oneMember: "One member",
    oneMemberHint: "Export and erasure are at the foot of each member's page.",
  },

  audit: {
    title: "Who saw or changed what",
    hint: "Repeats within a quarter of an hour are one entry. A dancer's views of their own takes are not listed.",
    entries: "Entries, newest first",
    kinds: { view: "Saw", download: "Downloaded" },
    filters: { "": "Everything", view: "Views", download: "Downloads", change: "Changes" },
    person: "By or about",
    anyone: (name: string) => `Only ${name}. Show everyone`,
    until: "Up to",
    columns: ["When", "Who", "What", "About"],
    actor: (role: Api["Role"] | null) =>
      role === "operator" ? "The operator" : role === "service" ? "Eightcount" : "An erased member",
    action: ({ action, times }: Api["AuditEntry"]) =>
      `${action.charAt(0).toUpperCase()}${action.slice(1)}${times > 1 ? ` (${times} times)` : ""}`,
    none: "Nothing like that is in the log.",
  },
};
