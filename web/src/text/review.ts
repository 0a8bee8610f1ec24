/** The app's words round a review, and about progress. */

const weeks = (count: number) => (count < 1 ? "this week" : count === 1 ? "over a week" : `over ${count} weeks`);

export const reviewWords = {
  practise: "Practise the weakest counts slowly",
  practiseDetail: (counts: string) => `${counts}, at half speed`,
  byTeacher: "Teacher's score",
  noProgress: "Dance the whole lesson at full speed, and your scores will appear here.",
  risen: (by: string | null, weekCount: number) => `${by ? `Up ${by}` : "Improved"} ${weeks(weekCount)}.`,
  held: (takes: number, weekCount: number) => `${takes} takes ${weeks(weekCount)}. Keep going.`,
  firstTake: "Your first take is in. The next will show how you are coming on.",
  told: (source: string, grades: string[]) =>
    `${source} takes, oldest first: ${grades.slice(-20).join(", ") || "none"}`,
};
