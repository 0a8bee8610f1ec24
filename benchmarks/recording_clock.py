"""How well the web app finds a recording's time zero, in Chromium with a fake camera whose frames show their number.

The truth is when each frame reached the page, read by an API that the app does not use. A real camera's own delay,
before the browser has a frame, is not in it.
"""

import base64
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from playwright.sync_api import sync_playwright

from eightcount.vision.decode import open_video
from tests.web.fake_camera import camera_flags, write_camera

WEB = Path(__file__).parents[1] / "web"
RECORDINGS = 10
_BITS, _WIDTH_PX, _HEIGHT_PX = 8, 640, 480
_RECORD = """async ({ type, busyMs, bits, width }) => {
  MediaRecorder.isTypeSupported = (asked) => asked.startsWith(type);
  let startEvent_s;
  const { start } = MediaRecorder.prototype;
  MediaRecorder.prototype.start = function () {
    this.addEventListener("start", () => { startEvent_s = performance.now() / 1000; });
    start.call(this);
  };
  const camera = await navigator.mediaDevices.getUserMedia({ video: true });
  const view = Object.assign(document.querySelector("video"), { srcObject: camera });
  await view.play();
  const frames = [];
  const { readable } = new MediaStreamTrackProcessor({ track: camera.getTracks()[0], maxBufferSize: 4 });
  readable.pipeTo(new WritableStream({
    async write(frame) {
      const [arrived_s, bytes] = [performance.now() / 1000, new Uint8Array(frame.allocationSize())];
      await frame.copyTo(bytes);
      let number = 0;
      for (let bit = 0; bit < bits; bit++) number |= (bytes[((bit + 0.5) * width) / bits] > 128) << bit;
      frames.push([number, frame.timestamp / 1e6, arrived_s]);
      frame.close();
    },
  }));
  await new Promise((wake) => setTimeout(wake, 500));
  const work = () => { for (const end = performance.now() + 2 * busyMs * Math.random(); performance.now() < end; ); };
  setInterval(work, 50);
  const film = await app.startFilm(camera, view);
  await new Promise((wake) => setTimeout(wake, 1500));
  film.stop();
  const file = new Uint8Array(await (await film.file).arrayBuffer()).toBase64();
  return { frames, file, startEvent_s, zero_s: film.zero_s };
}"""


def main() -> None:
    bundle = ["npx", "esbuild", "src/app/record/film.ts", "--bundle", "--global-name=app"]
    script = subprocess.check_output(bundle, cwd=WEB, text=True)
    with TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        flags = camera_flags(write_camera(folder / "clock.y4m", map(_numbered, range(2**_BITS))))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page()
        (folder / "page.html").write_text(f"<video muted playsinline></video><script>{script}</script>")
        print("| File | Page | Error, median (worst) | By the `start` event |\n|---|---|---|---|")
        for kind in ("mp4", "webm"):
            for load, busy_ms in (("idle", 0), ("busy half the time", 25)):
                errors_s = []
                for _ in range(RECORDINGS):
                    page.goto((folder / "page.html").as_uri())
                    settings = {"type": f"video/{kind}", "busyMs": busy_ms, "bits": _BITS, "width": _WIDTH_PX}
                    errors_s.append(_errors_s(page.evaluate(_RECORD, settings), folder / "recording"))
                cells = (f"{np.median(ms):.0f} ms ({ms.max():.0f})" for ms in 1000 * np.abs(errors_s).T)
                print(f"| {kind} | {load} | {' | '.join(cells)} |")


def _numbered(number: int) -> np.ndarray:
    stripes = 255 * (number >> np.arange(_BITS) & 1).astype(np.uint8).repeat(_WIDTH_PX // _BITS)
    return np.tile(stripes[:, None], (_HEIGHT_PX, 1, 3))


def _errors_s(recorded: dict[str, Any], path: Path) -> tuple[float, float]:
    """Of the app's time zero, and of the recorder's start event."""
    numbers, stamps_s, arrivals_s = np.array(recorded["frames"]).T
    # A frame's stamp has its own zero, which the promptest arrival gives.
    shown_s = dict(zip(numbers, stamps_s + (arrivals_s - stamps_s).min(), strict=True))
    path.write_bytes(base64.b64decode(recorded["file"]))
    with open_video(path) as video:
        filed = [(_number_of(frame.rgb()), frame.time_s) for frame in video.frames()]
    zero_s = float(np.median([shown_s[number] - time_s for number, time_s in filed if number in shown_s]))
    return recorded["zero_s"] - zero_s, recorded["startEvent_s"] - zero_s


def _number_of(rgb: np.ndarray) -> int:
    return int((rgb[0, :, 0].reshape(_BITS, -1).mean(axis=1) > 128) @ (1 << np.arange(_BITS)))


if __name__ == "__main__":
    main()
