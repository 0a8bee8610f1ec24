"""A camera plugged into this computer."""

import errno
import sys
import time
from collections.abc import Generator
from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.container import Flags, InputContainer

from eightcount.errors import BadInputError
from eightcount.vision.frame import Frame
from eightcount_edge.cameras.devices import list_devices
from eightcount_edge.cameras.source import OPENING_S
from eightcount_edge.cameras.stream import live_frames

# The pose network sees only 256 pixels, so a larger picture would only cost decoding time.
USUAL_SIZE_PX = (1280, 720)
_FPS = 30

_UNPLUGGED = "it is not plugged in", "Check its cable. A camera without a serial number must keep its USB port"
_FAULTS: dict[int | None, tuple[str, str]] = {
    errno.ENOENT: _UNPLUGGED,
    errno.ENODEV: _UNPLUGGED,
    errno.ENOSPC: (
        "its USB connection has no bandwidth left",
        "Plug it into a port on another side of the computer, not into a hub, or calibrate with `--size 640x360`",
    ),
    errno.EBUSY: ("another program is using it", "Close that program"),
    errno.EACCES: ("you may not use it", "Add yourself to the `video` group, and sign in again"),
}
# Windows and macOS give one error for all of these.
_TRY_EVERYTHING = "Close programs that use it, allow it in the privacy settings, or try a USB port of its own"


@dataclass(frozen=True, slots=True)
class UsbCamera:
    name: str
    size_px: tuple[int, int] = USUAL_SIZE_PX

    def frames(self) -> Generator[Frame]:
        try:
            # Looked up every time, since a camera that is plugged in again gets another address.
            device = next((device for device in list_devices() if self.name in device.names), None)
            if device is None:
                raise BadInputError(self.name, *_UNPLUGGED)
            if sys.platform == "darwin":
                yield from self._opencv_frames(int(device.address))
            else:
                with self._open(device.address) as container:
                    yield from live_frames(container)
        except (av.FFmpegError, OSError) as error:
            fault = _FAULTS.get(error.errno, (f"it gives no pictures ({error.strerror})", _TRY_EVERYTHING))
            raise BadInputError(self.name, *fault) from error

    def _open(self, address: str) -> InputContainer:
        size = {"video_size": "{}x{}".format(*self.size_px)}
        wanted = size | {"framerate": str(_FPS)}
        if sys.platform == "win32":
            # DirectShow refuses a mode that the camera lacks, where Video4Linux picks the nearest.
            driver, modes = "dshow", [wanted, size, {}]
        else:
            # Uncompressed 720p at this rate does not fit through USB 2.
            driver, modes = "v4l2", [wanted | {"input_format": "mjpeg"}, wanted]

        def open_in(mode: dict[str, str]) -> InputContainer:
            # A read that blocks would hold the device, so that it could never be opened again.
            options = mode | {"fflags": str(Flags.non_block.value)}
            return av.open(address, format=driver, container_options=options, timeout=OPENING_S)

        for mode in modes[:-1]:
            try:
                return open_in(mode)
            except av.FFmpegError as error:
                if error.errno not in (errno.EINVAL, errno.EIO):
                    raise
        return open_in(modes[-1])

    def _opencv_frames(self, index: int) -> Generator[Frame]:
        capture = cv2.VideoCapture(index, cv2.CAP_AVFOUNDATION)
        try:
            capture.set(cv2.CAP_PROP_FRAME_WIDTH, self.size_px[0])
            capture.set(cv2.CAP_PROP_FRAME_HEIGHT, self.size_px[1])
            capture.set(cv2.CAP_PROP_FPS, _FPS)
            while capture.grab():
                time_s = time.monotonic()
                decoded, pixels = capture.retrieve()
                if decoded:
                    yield Frame(av.VideoFrame.from_ndarray(np.asarray(pixels, np.uint8), "bgr24"), time_s)
        finally:
            capture.release()
        raise BadInputError(self.name, "it gives no pictures", _TRY_EVERYTHING)
