/** Classes, homework, a teacher's notes and the term report. Concerns and a report's summary come with their data. */

import type { Api } from "../app/api";
import { text } from ".";
import { several, when, words } from "./app";

/** A calendar day has no zone, so it is read as the reader's own noon. */
const dayIn = (options: Intl.DateTimeFormatOptions) => (day: string) => when(options)(`${day}T12:00`);
const shortDay = dayIn({ weekday: "short", day: "numeric", month: "short" });
const longDay = dayIn({ dateStyle: "long" });
const levels = { beginner: "Beginner", intermediate: "Intermediate", advanced: "Advanced" };
const directions = { up: "Rising", steady: "Steady", down: "Falling" };

export const classWords = {
  levels,
  directions,
  byTeacher: "Teacher's score",
  sheet: "Download scores",

  list: {
    lead: "Give homework, and see at a glance who needs you.",
    all: "Your classes",
    none: "No class yet. Make the first, then add its dancers.",
    describe: (level: Api["Level"] | null, dancers: number) =>
      words.list(several(dancers, "dancer"), level && levels[level]),
    add: "New class",
    name: "Class name",
    level: "Level",
    levelHint: "A level makes scores gentler or stricter from the next take on. Each level has its own trends.",
    create: "Make the class",
    sheet: "Download the studio's scores",
  },

  settings: {
    open: "Dancers and level",
    inClass: "In this class",
    levelHint: "A dancer's own level wins over the class's, and holds in all their classes.",
    nobody: "Nobody yet.",
    ownLevel: (name: string) => `Level for ${name}`,
    asClass: "As the class",
    remove: "Take out",
    removeName: (name: string) => `Take ${name} out`,
    add: "Add dancers",
    search: "Find a student",
    noStudents: "There is no student to add.",
    toMembers: "Add students under Members",
    more: "Type a name to find others.",
    addChosen: (count: number) => (count ? `Add ${several(count, "dancer")}` : "Add"),
    chooseFirst: "Tick the dancers to add.",
    about: "Name and level",
    save: "Save",
    saved: "Saved.",
    delete: "Delete this class",
    confirm: (name: string) => `Delete ${name} and its homework? Its dancers keep their takes.`,
  },

  page: {
    empty: "This class has no dancers yet.",
    addDancers: "Add dancers",
    practised: (count: number, of: number) => `${count} of ${of} practised in the last 7 days`,
    attention: "Needs attention",
    allWell: "Nobody needs special attention.",
    more: (count: number) => `Show ${count} more`,
    watch: "See the take",
    dancers: "Dancers",
    week: (takes: number) => `${several(takes, "take")} this week`,
    lastPractised: (time: string | null) => (time ? `Last practised ${words.day(time)}` : "No practice yet"),
    noTrend: "No recent whole take",
    trend: (scores: number[]) => `Scores, oldest first: ${scores.map(text.score).join(", ")}`,
    report: "Report",
    reportOf: (name: string) => `Report for ${name}`,
  },

  hard: {
    title: "Where the class struggles",
    none: "Hard counts show here once two dancers have danced the same lesson.",
    about: (dancers: number, outdatedVersion: number | false) =>
      words.list(
        `Latest takes of ${several(dancers, "dancer")}`,
        outdatedVersion !== false && `Older steps, version ${outdatedVersion}`,
      ),
    even: "No stretch troubles half the class.",
    share: (struggling: number, scored: number) => `${struggling} of ${scored} struggle`,
    strip: "How many struggle, by count",
    loop: "Loop at 75%",
    loopCounts: (counts: string) => `Loop at 75%: ${counts}`,
  },

  homework: {
    title: "Homework",
    none: "No homework has been given in the last month.",
    due: (day: string) => `Due ${shortDay(day)}`,
    states: { to_do: "To do", started: "Started", done: "Done", done_late: "Done late", overdue: "Overdue" },
    handedIn: (done: number, of: number) => `${done} of ${of} handed in`,
    overdue: (count: number) => `${count} overdue`,
    who: "Who has handed in",
    give: "Give homework",
    noLessons: "Make a lesson first",
    lesson: "Lesson",
    dueOn: "Due on",
    note: "Note for the dancers (optional)",
    assign: "Assign",
    change: "Change or take back",
    save: "Save",
    takeBack: "Take back",
    confirm: (lesson: string) => `Take back the homework “${lesson}”? Takes are kept.`,
    started: "Dance it all at full speed to finish",
  },

  lessons: {
    newLesson: "New lesson",
    avatar: "Avatar",
    report: "My report",
    noneForStaff: "There are no lessons yet. Choose New lesson, and make the first from a video or on a rig.",
    archive: "Archived lessons",
    noneArchived: "No lesson is archived.",
    /** What staff still have to do with a lesson. */
    toDo(lesson: Api["Lesson"]): string {
      if (lesson.preparing) return "Being prepared";
      if (lesson.needs_person) return "Choose the teacher";
      if (lesson.has_draft) return lesson.version ? "Changes not published" : "Draft, not published";
      if (lesson.version) return "";
      return lesson.failure ? "Could not be prepared" : "Needs its video";
    },
    unread: "New from the teacher",
    best: (score: string, source: Api["TakeSource"]) => `Your best: ${score} (${words.sources[source].toLowerCase()})`,
  },

  notes: {
    title: "From the teacher",
    staffTitle: "Your notes",
    staffHint: "The dancer and their guardians see these.",
    aTeacher: "A teacher",
    scoreOf: (name: string) => `${name}'s score`,
    inPlaceOf: (score: string) => `It counts in place of Eightcount's (${score}).`,
    at: (count: number) => (count ? text.counts([count, count]) : "Whole take"),
    show: (count: number) => `Show count ${count}`,
    comment: "Comment",
    count: "On count",
    countHint: "Blank is the whole take.",
    add: "Add comment",
    edit: "Edit",
    save: "Save comment",
    cancel: "Cancel",
    delete: "Delete",
    confirm: "Delete this comment?",
    give: "Give your own score",
    change: "Change the score",
    overall: "Overall, 1 to 10",
    criteria: "Any criterion that you leave blank keeps Eightcount's score.",
    saveScore: "Save score",
    withdraw: "Withdraw score",
    downloads: "Download this take",
    downloadsHint: "The movement alone, for other programs.",
    formats: { bvh: "BVH, for Blender", trc: "TRC, for OpenSim", npz: "NumPy .npz" },
  },

  report: {
    title: (name: string) => `Term report: ${name}`,
    span: (from: string, to: string) => `${longDay(from)} to ${longDay(to)}`,
    from: "From",
    to: "To",
    show: "Show these days",
    print: "Print",
    summary: "This term",
    figures: { day_count: "Days practised", take_count: "Takes", lesson_count: "Lessons" },
    weeks: "Days practised each week",
    weeksTold: (days: number[]) => `Days practised each week: ${days.join(", ")}`,
    firstDay: dayIn({ day: "numeric", month: "short" }),
    series: (takes: number, { source, level }: Api["Series"]) =>
      words.list(several(takes, "whole take"), source && words.sources[source], level && `${levels[level]} level`),
    columns: ["Quality", "At first", "Lately", "Best"],
    directions: { up: "Grown", steady: "Steady", down: "Worth a look" },
    states: { to_do: "To do", started: "Started", done: "Done", done_late: "Done late", overdue: "Not handed in" },
    bestOn: (time: string | null) => `Best take: ${words.day(time)}`,
    comments: "Teachers' comments",
    footnote:
      "Eightcount scores each take from 1 to 10 by comparing it with the teacher's dancing, unless a teacher gave their own score. Scores show progress within one lesson. They are not a grade, and do not compare one dancer with another.",
  },
};
