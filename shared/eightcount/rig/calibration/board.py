"""Measuring a lens from a video of a printed ChArUco board."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from eightcount.arrays import ByteArray, FloatArray
from eightcount.errors import BadInputError
from eightcount.progress import Progress, ignore_progress
from eightcount.rig.cameras import Lens
from eightcount.vision.decode import open_video

SQUARES = (5, 7)  # across and down; fills a sheet of A4 or Letter
_MARKER_SHARE = 0.75  # of a square's side, as on Caliscope's boards
_SQUARE_PX = 400
_STEP_S = 0.15
_MIN_CORNERS = 8
_MIN_SIGHTINGS, _MAX_SIGHTINGS = 8, 40
_MIN_TILT_RAD = np.radians(15)
_MAX_FOCAL_DOUBT = 0.02
_MAX_ERROR_SHARE = 0.002  # of the picture's long side
# Of the way to the picture's corners. Short of this, a second distortion term would be a wild guess out there.
_WIDE_REACH = 0.7


@dataclass(frozen=True, slots=True, eq=False)
class MeasuredLens:
    lens: Lens
    sightings: int
    error_px: float  # RMS
    reach: float  # how far the board went towards the picture's corners, 0 to 1

    @property
    def reached_corners(self) -> bool:
        return self.reach >= _WIDE_REACH


def board_picture(squares: tuple[int, int] = SQUARES) -> ByteArray:
    """Grey, with a white margin. It may be printed at any size, since a lens has no scale."""
    size_px = tuple((count + 1) * _SQUARE_PX for count in squares)
    return np.asarray(_board(squares).generateImage(size_px, marginSize=_SQUARE_PX // 2), dtype=np.uint8)


def measure_lens(
    video: Path, squares: tuple[int, int] = SQUARES, *, progress: Progress = ignore_progress
) -> MeasuredLens:
    return lens_from_pictures(str(video), _pictures(video, progress), squares)


def lens_from_pictures(source: str, pictures: Iterable[ByteArray], squares: tuple[int, int] = SQUARES) -> MeasuredLens:
    """From grey pictures of one size. The board may be white on black."""
    board = _board(squares)
    detector = cv2.aruco.CharucoDetector(board)
    sightings, size_px = [], (0, 0)
    for picture in pictures:
        size_px = picture.shape[1], picture.shape[0]
        for shades in (picture, 255 - picture):
            pixels, numbers, _, _ = detector.detectBoard(shades)
            if numbers is not None and len(numbers) >= _MIN_CORNERS and not board.checkCharucoCornersCollinear(numbers):
                corners = np.asarray(board.getChessboardCorners())[numbers.ravel().astype(int)]
                sightings.append((corners, pixels.reshape(-1, 2).astype(np.float32)))
                break
    if len(sightings) < _MIN_SIGHTINGS:
        raise BadInputError(
            source,
            f"a board of {squares[0]} by {squares[1]} squares was seen clearly in only {len(sightings)} pictures",
            "Hold it nearer, in good light, and move it slowly; for another board, give --squares",
        )
    chosen = np.unique(np.linspace(0, len(sightings) - 1, _MAX_SIGHTINGS).round().astype(int))
    return _fit(source, [sightings[i][0] for i in chosen], [sightings[i][1] for i in chosen], Lens.ideal(*size_px))


def _fit(source: str, corners: list[FloatArray], pixels: list[FloatArray], start: Lens) -> MeasuredLens:
    centre_px, size_px = start.matrix[:2, 2], (start.width_px, start.height_px)
    reach = float(np.linalg.norm(np.concatenate(pixels) - centre_px, axis=1).max() / np.linalg.norm(centre_px))
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_FIX_ASPECT_RATIO | cv2.CALIB_ZERO_TANGENT_DIST | cv2.CALIB_FIX_K3
    if reach < _WIDE_REACH:
        flags |= cv2.CALIB_FIX_K2 | cv2.CALIB_FIX_PRINCIPAL_POINT
    error_px, matrix, distortion, turns, _, doubts, _, _ = cv2.calibrateCameraExtended(
        corners, pixels, size_px, start.matrix.copy(), np.zeros(5), flags=flags
    )
    lens = Lens(*size_px, np.asarray(matrix, dtype=float), np.asarray(distortion, dtype=float).ravel()[:5])
    if not error_px < _MAX_ERROR_SHARE * max(size_px):
        raise BadInputError(
            source, "the board does not look flat", "Fix it to something stiff, move it slowly and do not zoom"
        )
    # Boards that all face one way fit any focal length, at a distance to match.
    normals = np.array([cv2.Rodrigues(turn)[0][:, 2] for turn in turns])
    if (normals @ normals.T).min() > np.cos(_MIN_TILT_RAD) or not 0 < doubts.ravel()[
        :2
    ].max() < _MAX_FOCAL_DOUBT * lens.focal_px:
        raise BadInputError(
            source, "the board's views do not settle the focal length", "Hold it nearer, and tilt it every way"
        )
    return MeasuredLens(lens, len(pixels), float(error_px), reach)


def _board(squares: tuple[int, int]) -> cv2.aruco.CharucoBoard:
    return cv2.aruco.CharucoBoard(squares, 1, _MARKER_SHARE, cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_1000))


def _pictures(path: Path, progress: Progress) -> Iterator[ByteArray]:
    with open_video(path) as video:
        due_s = -np.inf
        for frame in video.frames():
            if frame.time_s >= due_s:
                due_s = frame.time_s + _STEP_S
                progress(frame.time_s, video.media.duration_s)
                yield np.asarray(cv2.cvtColor(frame.rgb(), cv2.COLOR_RGB2GRAY), dtype=np.uint8)
