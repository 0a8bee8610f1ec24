"""Several rehearsals of one routine, count under count."""

from collections.abc import Mapping, Sequence
from typing import Any

from eightcount.together.groups.synchrony import COUNTS_PER_SEGMENT

_SHOWN = ("similarity", "spread_ms", "meant_to_differ")


def stacked(rehearsals: Sequence[tuple[str, Mapping[str, Any]]]) -> dict[str, Any]:
    """Each is a label and a `Synchrony.to_json()`. A column is eight counts, and None where a rehearsal lacks them."""
    by_eight = [
        {(each["counts"][0] - 1) // COUNTS_PER_SEGMENT: {key: each[key] for key in _SHOWN} for each in told["segments"]}
        for _, told in rehearsals
    ]
    eights = sorted({eight for row in by_eight for eight in row})
    return {
        "counts": [[eight * COUNTS_PER_SEGMENT + 1, (eight + 1) * COUNTS_PER_SEGMENT] for eight in eights],
        "rows": [
            {"label": label, "similarity": told["similarity"], "segments": [row.get(eight) for eight in eights]}
            for (label, told), row in zip(rehearsals, by_eight, strict=True)
        ],
    }
