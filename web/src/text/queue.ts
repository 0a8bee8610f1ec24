export const queueWords = {
  place: (place: number) => (place === 1 ? "This is next in the queue." : `This is number ${place} in the queue.`),
  waiting: "You can leave this page: the review will be among the takes.",
};
