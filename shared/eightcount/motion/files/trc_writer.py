"""A motion as a TRC table: every joint a marker, at the take's own times, and NaN where unseen."""

import numpy as np

from eightcount.motion.files.number_rows import number_rows
from eightcount.motion.motion import Motion
from eightcount.motion.skeleton import JOINT_COUNT, JOINT_NAMES


def trc_bytes(motion: Motion) -> bytes:
    frames, rate = len(motion.times_s), f"{motion.fps:.6f}"
    settings = {"DataRate": rate, "CameraRate": rate, "NumFrames": frames, "NumMarkers": JOINT_COUNT, "Units": "m"}
    settings |= {"OrigDataRate": rate, "OrigDataStartFrame": 1, "OrigNumFrames": frames}
    header = [
        ("PathFileType", 4, "(X/Y/Z)", "take.trc"),
        settings.keys(),
        settings.values(),
        ("Frame#", "Time", *(cell for name in JOINT_NAMES for cell in (name, "", ""))),
        ("", "", *(f"{axis}{marker}" for marker in range(1, JOINT_COUNT + 1) for axis in "XYZ")),
        (),
    ]
    table = np.column_stack([np.arange(1, frames + 1), motion.times_s, motion.joints_m.reshape(frames, -1)])
    lines = "\n".join("\t".join(map(str, row)) for row in header)
    text = number_rows(lines, table, ["%d", "%.6f", *["%.4f"] * (3 * JOINT_COUNT)], "\t")
    # Not a blank cell: readers that split a row by white space would give its numbers to the wrong markers.
    return text.replace(b"nan", b"NaN")
