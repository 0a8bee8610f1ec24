import type { Api } from "../api";

interface Props {
  take: Api["Take"];
  /** The count at which the replay stands, for a new comment. */
  count: number | null;
  onShowCount: (count: number) => void;
}

/** The teacher's own score and comments, and the take's downloads. */
export function TeacherNotes(_: Props) {
  return null;
}
