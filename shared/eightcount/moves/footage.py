"""What is kept of one dancer's video: a few coarse histograms a frame, and no picture."""

from dataclasses import dataclass, fields, replace

import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.moves.archive import Archive

_ARCHIVE = Archive("footage", 1, "Upload the video again")
CELLS, DIRECTIONS, REGISTERS = 4, 8, 5
HISTOGRAM_SHAPE = (CELLS, CELLS, DIRECTIONS)
_BINS = np.arange(DIRECTIONS)


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    """A row for each frame in which the dancer was seen, at up to 30 a second. Without sound, its columns are NaN."""

    times_s: FloatArray  # (frames,), strictly increasing
    hog: ByteArray  # (frames, 4 down, 4 across, 8): edges, over half a turn
    hof: ByteArray  # likewise: optical flow, over a whole turn
    entropy: FloatArray  # (frames,) of the flow image, in bits
    energy: FloatArray  # (frames,) the sound's mean amplitude
    onsets: FloatArray  # (frames, 5) how sharply each register of the sound rises

    def __post_init__(self) -> None:
        shapes = [(), HISTOGRAM_SHAPE, HISTOGRAM_SHAPE, (), (), (REGISTERS,)]
        if [each.shape for each in self._arrays().values()] != [(len(self.times_s), *shape) for shape in shapes]:
            raise ValueError("every column needs a row for each time")
        if not (np.diff(self.times_s) > 0).all():
            raise ValueError("times must increase")

    def retimed(self, times_s: FloatArray) -> "Footage":
        """The same rows on another clock. Those whose new time is NaN are dropped."""
        arrays: dict[str, np.ndarray] = self._arrays() | {"times_s": times_s}
        return Footage(**{name: each[np.isfinite(times_s)] for name, each in arrays.items()})

    def mirrored(self) -> "Footage":
        return replace(self, hog=self.hog[:, :, ::-1, -_BINS], hof=self.hof[:, :, ::-1, DIRECTIONS // 2 - _BINS])

    def to_bytes(self) -> bytes:
        return _ARCHIVE.packed(self._arrays())

    @classmethod
    def from_bytes(cls, data: bytes) -> "Footage":
        with _ARCHIVE.opened("The footage", data) as arrays:
            return cls(**arrays)

    def _arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}
