export const words = {
  unreadable: "The file can no longer be read. Choose it again.",
};
