import { recordWords } from "../../text/record";

const STILL_PX = 480;
const STILL_QUALITY = 0.6;
// Many cameras crop their picture to give a size that they lack, so none is cut to fit.
const WANTED = { facingMode: "user", width: 1280, height: 720, frameRate: 30, resizeMode: "none" };

/** Its message gives the cause and the next step. */
export class CameraError extends Error {}

/** Only the style of the element that shows it is mirrored, so stills and recordings never are. */
export async function openCamera(): Promise<MediaStream> {
  const { failures } = recordWords;
  if (!isSecureContext) throw new CameraError(failures.insecure);
  if (!(navigator.mediaDevices && window.MediaRecorder && "requestVideoFrameCallback" in HTMLVideoElement.prototype)) {
    throw new CameraError(failures.unsupported);
  }
  return navigator.mediaDevices.getUserMedia({ video: WANTED }).catch(({ name }: DOMException) => {
    if (name === "NotAllowedError" || name === "SecurityError") throw new CameraError(failures.refused);
    throw new CameraError(name === "NotFoundError" ? failures.noCamera : failures.busy);
  });
}

export function closeCamera(camera: MediaStream): void {
  for (const track of camera.getTracks()) track.stop();
}

/** A small JPEG, as base64. */
export function stillOf(view: HTMLVideoElement): string {
  const scale = STILL_PX / Math.max(view.videoWidth, view.videoHeight);
  const [width, height] = [Math.round(scale * view.videoWidth), Math.round(scale * view.videoHeight)];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.drawImage(view, 0, 0, width, height);
  return canvas.toDataURL("image/jpeg", STILL_QUALITY).split(",")[1] ?? "";
}
