// A seek stalls the picture, so a smaller error is run off by playing a little faster or slower.
const SEEK_BEYOND_S = 0.3;
const IN_STEP_S = 0.02;
const CATCH_UP = 0.15;

/** Call it many times a second, with the time that the video should show. */
export function keepInStep(video: HTMLVideoElement, wanted_s: number, speed: number): void {
  if (!video.readyState || video.seeking) return;
  const due_s = Math.min(Math.max(wanted_s, 0), video.duration);
  const moves = speed > 0 && due_s === wanted_s && due_s < video.duration - IN_STEP_S;
  const behind_s = due_s - video.currentTime;
  if (Math.abs(behind_s) > (moves ? SEEK_BEYOND_S : IN_STEP_S)) video.currentTime = due_s;
  else if (moves) {
    const rate = speed * (1 + (Math.abs(behind_s) > IN_STEP_S ? Math.sign(behind_s) * CATCH_UP : 0));
    if (video.playbackRate !== rate) video.playbackRate = rate;
  }
  if (!moves) video.pause();
  // A phone that is saving power may refuse, and then shows a frame at each seek.
  else if (video.paused && !video.ended) video.play().catch(() => {});
}
