/** The words of the rating tool and the tip library. */

import type { Api } from "../app/api";
import { several } from "./app";

type Readiness = Api["FitReadiness"];
const figure = (value: number | null | undefined, digits = 2) => value?.toFixed(digits) ?? "–";
const signed = (points: number) => `${points < 0 ? "−" : "+"}${Math.abs(points).toFixed(1)}`;

export const MOSTLY_KAPPA = 0.5;

export const rateWords = {
  title: "Ratings",
  tabs: { "": "Takes", videos: "Videos", agreement: "Agreement and fit", setup: "Criteria and files" },
  save: "Save",
  remove: "Remove",

  takes: {
    lesson: "Lesson",
    everyLesson: "Every lesson",
    show: "Show",
    unrated: "To rate",
    rated: "Rated by me",
    none: "Nothing is waiting for your rating. Takes appear here once they are scored.",
    noneRated: "You have not rated a take here yet. Choose “To rate” to start.",
    done: "That was the last take in this list.",
    toFit: "See agreement, and fit the scorer",
    dancer: "Dancer",
    video: "The dancer's video",
    showFigure: "Show the figure",
    showVideo: "Show the video",
    noVideo: "This browser cannot play the video, so the figure is shown.",
    noReplay: "There is nothing to watch in this take. Go on to the next.",
    noSegments: "This take has no counts, so it is rated whole.",
  },

  videos: {
    title: "Rate videos from this computer",
    hint: "They are never uploaded. Only your ratings and each file's name are stored, so name the files by a letter or a number, not after a dancer.",
    choose: "Videos",
    listed: (names: string[]) =>
      `The studio's list has ${names.slice(0, 12).join(", ")}${names.length > 12 ? "…" : ""}. Name the files like these, such as ${names[0]}.mp4.`,
    missing: (names: string[]) => `In the studio's list, but not opened: ${names.join(", ")}.`,
    twice: (name: string) => `Two files are called ${name}, so their ratings would be mixed. Rename one.`,
    others: "Open other videos",
    unplayable: "This browser cannot play this file. Save it as an MP4 (H.264), and open it again.",
    noSegments: "Videos are rated whole until you add segments under “Criteria and files”.",
    chapter: (name: string, start_s: number, end_s: number) => `Segment ${name}, ${start_s}–${end_s} s`,
    done: "That was the last video. Your ratings can be downloaded under “Criteria and files”.",
  },

  desk: {
    by: "Rate",
    whole: "Whole",
    bySegment: "By segment",
    place: (number: number, count: number) => `${number} of ${count}`,
    previous: "Previous",
    next: "Next",
    clear: "Clear",
    criteria: "Criteria",
    unrated: "–",
    given: (name: string, value: string | undefined) => `${name}: ${value ?? "not rated"}`,
    onOldScale: (value: number, low: number, high: number) => `${value} (${low}–${high})`,
    allRated: "All rated",
    nowRate: (name: string) => `Now ${name}.`,
    saved: "All saved",
    saving: "Saving…",
    held: (count: number) =>
      `No connection. ${several(count, "rating")} kept on this device, to be sent when it is back.`,
    lost: (cause: string) => `A rating was not saved. ${cause}`,
    blind: "The model's scores and other teachers' ratings are never sent to this page.",
    keys: (scale: string[]): [string, string][] => [
      [scale.join(" "), "Rate, and go to the next criterion"],
      ["Enter → N", "Next"],
      ["← P", "Previous"],
      ["↑ ↓", "Another criterion"],
      ["Backspace", "Take the last rating back"],
      ["Space", "Play or pause"],
    ],
  },

  agreement: {
    title: "How you agree",
    hint: "On the latest takes and videos that both sides rated, in points of a scale from 1 to 10. The model is kinder to dancers whose level is below advanced.",
    none: "Nobody has rated anything yet. Rate some takes, and come back.",
    teacher: "Teacher",
    columns: ["Criterion", "With the other teachers", "With the model"],
    notModelled: "The model does not score this",
    tooFew: "Too few to tell",
    soFar: (rated: number, fewest: number) => `${rated} in common, of the ${fewest} needed`,
    verdict: ({ qwk, spearman, mae }: Api["Agreement"]) => {
      if (qwk === null || spearman === null) return "The marks hardly vary";
      if (qwk >= 0.75) return "Agrees closely";
      if (qwk >= MOSTLY_KAPPA) return "Mostly agrees";
      if (spearman >= 0.6) return "Same order, other marks";
      if (mae !== null && mae <= 1) return "Similar marks, other order";
      return qwk >= 0.25 ? "Agrees a little" : "Does not agree";
    },
    gap: (mae: number | null, lean: number) =>
      `${figure(mae, 1)} points apart${Math.abs(lean) < 0.5 ? "" : `, and ${Math.abs(lean).toFixed(1)} ${lean < 0 ? "stricter" : "kinder"}`} on average.`,
    figures: (rated: number, { qwk, spearman }: Api["Agreement"]) =>
      `${rated} in common · kappa ${figure(qwk)} · rank ${figure(spearman)}`,
    key: "Kappa (quadratic weighted) is 1 for the same marks and 0 for chance. Rank (Spearman) is 1 when both put the dancers in the same order.",
    flattered:
      "The model has been fitted to these ratings, which flatters it here. The fit's own figures are from dancers it had not seen.",
  },

  fit: {
    title: "Fit the scorer to your studio",
    hint: "It learns how your teachers score, and is used only if it then comes closer to them on dancers it has not seen.",
    progress: "Usable ratings",
    usable: ({ usable, dancers }: Readiness) =>
      `${several(usable, "usable rated take")}, of ${several(dancers, "dancer")}.`,
    needs: ({ takes_needed, dancers_needed, ready_criteria }: Readiness) => {
      if (takes_needed)
        return `It needs ${several(takes_needed, "more rated take")}${dancers_needed ? `, including ${several(dancers_needed, "more dancer")}` : ""}.`;
      return ready_criteria.length
        ? "That is enough to try."
        : "No single criterion has enough ratings yet. Rate more takes on the same criteria.";
    },
    unready: (names: string[]) => `Too few ratings to change: ${names.join(", ")}.`,
    newestOnly: "Only your newest ratings are counted here. The fit also uses older ones.",
    unusable: "Rated, but not usable",
    reasons: {
      without_consent: (count: number) =>
        `${several(count, "take")} of dancers who have not agreed to “Use takes to improve the scoring”. They or their guardians can.`,
      own_criteria_only: (count: number) => `${several(count, "take")} rated only on your studio's own criteria.`,
      not_scored: (count: number) => `${several(count, "take")} in which the model could not score what you rated.`,
      outdated: (count: number) =>
        `${several(count, "take")} scored by an earlier version. Press the button to have them scored again, then fit later.`,
      videos: (count: number) => `${several(count, "video")} from a teacher's computer, which the model never sees.`,
    },
    action: "Fit the scorer",
    standard: "Your studio uses the standard scores.",
    inUse: "Your studio's own fit is in use.",
    rescoring: "Earlier takes are being scored again in the background.",
    heldOut: "Points from your ratings, on dancers left out of the fit",
    columns: ["Criterion", "Standard", "Fitted"],
    together: "All together",
    points: (agreement: Api["Agreement"] | null) => figure(agreement?.mae, 1),
    undo: "Undo the last fit",
  },

  setup: {
    title: "Criteria and scale",
    hint: "For every teacher in the studio. Earlier ratings keep the criterion and scale that they were given on.",
    criteria: "Criteria",
    criteriaHint:
      "One that counts as one of the model's six feeds the fit. Your own are saved and compared between teachers, but do not.",
    name: "Name",
    countsAs: "Counts as",
    own: "Our own",
    addCriterion: "Add a criterion",
    options: "Scale",
    optionsHint: "The highest value is the best. For the fit, the lowest counts as 1 and the highest as 10.",
    value: "Value",
    caption: "Caption",
    addOption: "Add an option",
    chapters: "Segments of videos",
    chaptersHint: "For videos from your computer. A take is divided into eights.",
    start: "From (s)",
    end: "To (s)",
    addChapter: "Add a segment",
    cell: (list: string, number: number, column: string) => `${list} ${number}: ${column}`,
    saved: "Saved.",
  },

  files: {
    import: "Import",
    importHint:
      "The annotation tool's config.json replaces the criteria, scale and segments. Its output.json, or a spreadsheet of labels, is added as your own ratings.",
    file: "Config or label file",
    tooLarge: (name: string) => `${name} is larger than the limit of 3 MB. Split it, or save only the table.`,
    empty: (name: string) => `${name} is empty. Save it again, and choose it once more.`,
    scheme: ({ criteria, options, chapters, videos }: Api["RatingScheme"]) =>
      `Imported ${criteria.length} ${criteria.length === 1 ? "criterion" : "criteria"}, ${several(options.length, "option")}, ${several(chapters.length, "segment")} and the names of ${several(videos.length, "video")}.${videos.length ? " Their addresses are not used: open the files under Videos." : ""}`,
    labels: ({ marks, replaced }: Api["RatingImport"]) =>
      `Imported ${several(marks, "rating")}${replaced ? `, of which ${replaced} replaced a different one of yours` : ""}.`,
    download: "Download",
    sheet: "Download the spreadsheet",
    sheetHint: "Every teacher's ratings, as they were given. It can be imported again.",
    set: "Download for evaluation",
    setHint: "Whole takes of dancers who allow training, with their movement, for “eightcount evaluate”.",
    forget: "Delete ratings of videos",
    forgetHint: "Erasing a member does not reach videos, since Eightcount cannot know who is in them.",
    confirmForget: "Delete every teacher's ratings of videos, and those videos' names? Ratings of takes stay.",
    forgotten: "The ratings of videos are deleted.",
  },
};

export const tipWords = {
  title: "Tips",
  lead: "Each review ends with one tip. All else being equal, yours come first.",
  criterion: "Criterion",
  add: (criterion: string) => `Add a tip for ${criterion.toLowerCase()}`,
  addAction: "Add the tip",
  added: "Added.",
  text: "Words",
  textHint: "{part} becomes the body part, and {counts} the counts.",
  preview: "A dancer might read",
  example: { part: "your left arm", counts: "counts 5 to 8" },
  faultless: { part: "your whole body", counts: "the whole routine" },
  unknown: (name: string) => `${name} will be shown just like that. Only {part} and {counts} are filled in.`,
  own: "Your studio's tips",
  noOwn: "None yet for this criterion. Add the words that you use in class.",
  builtIn: "Built-in tips",
  builtInHint: "Reword one or turn it off. Tips that dancers already have keep their words.",
  edit: "Edit",
  editHint: "New words start with new figures.",
  save: "Save",
  cancel: "Cancel",
  turnOff: "Turn off",
  turnOn: "Turn on",
  off: "Off",
  reworded: "Reworded",
  restore: "Restore the original",
  remove: "Remove",
  confirm: "Remove this tip? Dancers who have had it keep it.",
  faults: {
    "": "With no fault",
    weaker: "Too weak",
    softer: "Too soft",
    smaller: "Too small",
    bigger: "Too big",
    late: "Late",
    early: "Early",
    counts_behind: "Counts behind",
    counts_ahead: "Counts ahead",
    wrong_shape: "Wrong shape",
    forgot: "Forgot a move",
    other_side: "Other side",
    started_late: "Started late",
    stopped_early: "Stopped early",
    sway: "Swaying",
    off_balance: "Off balance",
  } as Partial<Record<string, string>>,
  effects: {
    too_few: "Too few to tell",
    like_others: "About like the others",
    better: "Does better than the others",
    worse: "Does worse than the others",
  },
  uses: ({ times_given, times_measured, dancers, mean_change }: Api["Tip"]) =>
    times_given
      ? `Given ${several(times_given, "time")}. ${mean_change === null ? "No next take yet." : `Mean change ${signed(mean_change)} over ${several(times_measured, "next take")} of ${several(dancers, "dancer")}.`}`
      : "Not given yet.",
  helpTitle: "Which tips help?",
  help: [
    "The change is in that criterion's score, by the dancer's next whole take of the same lesson.",
    "Low scores tend to rise after any tip, so each is judged against the other tips for its criterion, once enough dancers have had both.",
    "Tips are not given at random, so even a clear difference does not prove that the tip caused it.",
  ],
};
