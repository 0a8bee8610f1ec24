"""C3D marker files, read by the `c3d` package."""

import warnings
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from eightcount.motion.files.assemble import assemble_each
from eightcount.motion.files.checks import check_complete, check_frames, parsing
from eightcount.motion.files.markers import Dancer, columns_of, find_dancers, place_each
from eightcount.motion.files.space import Z_UP

_PADDING = " \0"
_BLOCK_BYTES = 512
_LARGEST_FRAME_NUMBER = 0xFFFF


def read_c3d(path: Path, most: int) -> list[Dancer]:
    # The package warns of harmless things, such as a file without force plates.
    with parsing(path, "a C3D file"), path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        reader = _open(file, path.stat().st_size)
        people = find_dancers(path, _labels(reader), most=most)
        fps, stated_frames = float(reader.point_rate), reader.frame_count
        check_frames(path, stated_frames, fps)
        columns = np.array(columns_of(people))
        rows = (points[columns, :4] for _, points, _ in reader.read_frames(copy=False))
        points: NDArray[Any] = np.fromiter(rows, dtype=np.dtype((np.float32, (len(columns), 4))))
        unit = reader.get("POINT:UNITS")
        unit_name = unit.bytes.decode("ascii", "replace").strip(_PADDING) if unit else ""
    check_complete(path, len(points), stated_frames)
    # A negative residual marks a marker that no camera saw.
    points[points[..., 3] < 0] = np.nan
    joints = place_each(people, points[..., :3])
    motions = assemble_each(path, np.arange(len(points)) / fps, joints, unit=unit_name, usual_up_axis=Z_UP)
    return [Dancer(person.name, motion) for person, motion in zip(people, motions, strict=True)]


def _open(file: BinaryIO, size_bytes: int) -> Any:
    import c3d  # type: ignore[import-untyped]

    class MarkerReader(c3d.Reader):  # type: ignore[misc]
        @property
        def analog_per_frame(self) -> int:
            # The package rounds the ratio of two rates down, which loses a sample at rates such as 59.94.
            return int(self.header.analog_count) // int(self.analog_used) if self.analog_used else 0

        @property
        def first_frame(self) -> int:
            return int(super().first_frame)

        @property
        def last_frame(self) -> int:
            if (stated := int(super().last_frame)) != _LARGEST_FRAME_NUMBER:
                return stated
            # A long take overflows the header's 16 bits, and some writers state its length nowhere else.
            frame_bytes = (4 * int(self.point_used) + int(self.header.analog_count)) * (
                4 if self.point_scale < 0 else 2
            )
            return self.first_frame - 1 + (size_bytes - (int(self.header.data_block) - 1) * _BLOCK_BYTES) // frame_bytes

        def _check_metadata(self) -> None:
            """The package's own check also refuses a rounded or unset analog rate, which markers do not depend on."""
            header = self.header
            stated = (header.point_count, header.analog_count, header.scale_factor < 0)
            if stated != (self.point_used, self.analog_used * self.analog_per_frame, self.point_scale < 0):
                raise ValueError("the header and the parameters describe different frames")

    return MarkerReader(file)


def _labels(reader: Any) -> list[str]:
    """One parameter holds 255 labels at most; the rest go on in LABELS2, LABELS3 and so on."""
    labels: list[str] = []
    page = 1
    while parameter := reader.get(f"POINT:LABELS{page if page > 1 else ''}"):
        labels += [str(label).strip(_PADDING) for label in np.ravel(parameter.string_array)]
        page += 1
    return labels[: reader.point_used]
