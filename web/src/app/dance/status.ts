import { danceWords as words } from "../../text/dance";
import type { Practice } from "./practice";

/** What is happening, and whether it is recorded. What is wrong is in `practice.problem`. */
export function statusOf(practice: Practice, rigName: string): string {
  const { player } = practice;
  if (player.awaitsMusic) return words.fetchingMusic;
  if (practice.mode === "scored") {
    if (practice.isBusy) return words.starting;
    return !player.isPlaying ? words.pausedTake : player.heard().speed ? words.scoring : words.takeYourPlace;
  }
  if (practice.isRecording) return words.recording(rigName);
  if (!practice.hasRig || (practice.problem && player.isPlaying && !practice.isBusy)) return words.unrecorded;
  if (!practice.canRecord) return words.connecting;
  return practice.isBusy && !player.isPlaying ? words.saving : words.ready(rigName);
}
