"""A network camera. Its address may hold a password anywhere, so only the host is ever shown."""

from collections.abc import Generator
from urllib.parse import urlsplit

import av

from eightcount.errors import BadInputError
from eightcount.vision.frame import Frame
from eightcount_edge.cameras.source import OPENING_S, SILENT_S, stable_name
from eightcount_edge.cameras.stream import live_frames

_OPTIONS = {
    # Over UDP, one lost packet smears the picture until the next key frame.
    "rtsp_transport": "tcp",
    "allowed_media_types": "video",
    # The defaults study the stream for seconds before the first frame.
    "probesize": "32",
    "fflags": "-genpts",
}


class RtspCamera:
    def __init__(self, url: str) -> None:
        try:
            parts = urlsplit(url.strip())
            host, port = parts.hostname, parts.port
        except ValueError:
            host = None
        # An @ after the host means that the password held a / ? or #, and the "host" is a piece of it.
        if not host or parts.scheme != "rtsp" or "@" in parts.path + parts.query + parts.fragment:
            raise BadInputError(
                "A camera's address",
                "it is not of the form rtsp://USER:PASSWORD@HOST/PATH",
                "In a password, write / ? # and @ as %2F %3F %23 and %40",
            )
        self._url = parts.geturl()
        self.name = stable_name(host, f"{host}:{port or 554}{parts.path}?{parts.query}")

    def frames(self) -> Generator[Frame]:
        # FFmpeg's errors quote the address, so they are not kept as the cause.
        try:
            timeouts_s = OPENING_S / 2, SILENT_S
            with av.open(self._url, format="rtsp", container_options=_OPTIONS, timeout=timeouts_s) as container:
                yield from live_frames(container)
        except (av.HTTPUnauthorizedError, av.HTTPForbiddenError):
            raise BadInputError(self.name, "it refused the user name or password", "Correct them") from None
        except av.HTTPNotFoundError:
            raise BadInputError(self.name, "it has no stream at that path", "Look the path up in its manual") from None
        except (av.FFmpegError, OSError) as error:
            reason = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
            raise BadInputError(
                self.name, f"it gives no pictures ({reason})", "Check its power, its network cable and its address"
            ) from None
