/** Records a camera, and finds when on the page's clock the file's first frame was taken. */

import { localNow_s, sleep } from "../dance/clock";

// H.264 first, since every teacher's device plays it. Older Safari knows only the bare type.
const TYPES = ["video/mp4;codecs=avc1", "video/webm;codecs=vp8", "video/mp4"];
const BITS_PER_S = 2_500_000;
const FRAMES_WATCHED = 9;

interface Frame {
  taken_s: number;
  arrived_s: number;
  number: number;
}

export interface Film {
  /** The video's time zero, on the page's clock. */
  zero_s: number;
  /** Once it has stopped, whether or not it was told to. */
  file: Promise<File>;
  stop: () => void;
}

/**
 * A recorder's `start` event may come many frames late. But its file begins with the first frame to arrive after the
 * call, and `view` tells when frames are taken and when they arrive. So the call is made midway between two arrivals.
 */
export async function startFilm(camera: MediaStream, view: HTMLVideoElement): Promise<Film> {
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(camera, { mimeType, videoBitsPerSecond: BITS_PER_S });
  const file = fileOf(recorder);
  const { last, lag_s, step_s } = await paceOf(view);
  const steps = (localNow_s() - last.taken_s - lag_s) / step_s;
  await sleep((Math.ceil(steps - 0.5) + 0.5 - steps) * step_s);
  recorder.start();
  const started_s = localNow_s();
  // A busy page may not see the very next frame.
  const { taken_s } = await nextFrame(view);
  const zero_s = taken_s - Math.floor((taken_s + lag_s - started_s) / step_s) * step_s;
  return { zero_s, file, stop: () => recorder.state !== "inactive" && recorder.stop() };
}

function fileOf(recorder: MediaRecorder): Promise<File> {
  const parts: Blob[] = [];
  recorder.ondataavailable = ({ data }) => parts.push(data);
  return new Promise((resolve) => {
    recorder.onstop = () => resolve(new File(parts, "recording", { type: parts[0]?.type }));
  });
}

/** Measured, since a camera slows down in a dim room. */
async function paceOf(view: HTMLVideoElement) {
  let last = await nextFrame(view);
  const [steps_s, lags_s]: [number[], number[]] = [[], []];
  while (steps_s.length < FRAMES_WATCHED) {
    const frame = await nextFrame(view);
    steps_s.push((frame.taken_s - last.taken_s) / Math.max(frame.number - last.number, 1));
    lags_s.push(frame.arrived_s - frame.taken_s);
    last = frame;
  }
  const step_s = steps_s.sort((a, b) => a - b)[FRAMES_WATCHED >> 1] || 1 / 30;
  return { last, step_s, lag_s: Math.min(...lags_s) };
}

function nextFrame(view: HTMLVideoElement): Promise<Frame> {
  return new Promise((resolve) =>
    view.requestVideoFrameCallback((_, { captureTime, presentationTime, presentedFrames }) =>
      resolve({
        taken_s: (captureTime ?? presentationTime) / 1000,
        arrived_s: presentationTime / 1000,
        number: presentedFrames,
      }),
    ),
  );
}
