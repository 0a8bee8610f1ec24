"""Reading back what was saved: a rehearsal's JSON, a fit, and a spreadsheet of ratings."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from eightcount.errors import BadInputError
from eightcount.sheets.rows import read_sheet
from eightcount.together.groups.fit import Fit, Rating, rating_of
from eightcount.together.groups.limbs import LIMBS
from eightcount.together.groups.synchrony import VERSION

_MAX_BYTES = 20_000_000
_MAX_COUNT = 9999
_SAVE_AGAIN = "Write it again with `eightcount sync --json`"


def read_fit(path: Path) -> Fit:
    return Fit.from_json(_read_json(path, "Write it again with `eightcount sync-fit`"), str(path))


def read_synchrony(path: Path) -> dict[str, Any]:
    """What `Synchrony.to_json` gave, checked as far as timelines and ratings use it."""
    told = _read_json(path, _SAVE_AGAIN)
    try:
        if told["version"] != VERSION:
            raise BadInputError(path, "it was measured by another version of Eightcount", _SAVE_AGAIN)
        for each in told["segments"]:
            first, last = each["counts"]
            shares = [told["similarity"], each["similarity"], each["similarity_summed"], *each["limb_distances"]]
            in_range = all(share is None or 0 <= share <= 1 for share in shares) and 0 < first <= last <= _MAX_COUNT
            typed = isinstance(each["spread_ms"], int | None) and isinstance(each["meant_to_differ"], bool)
            if not (in_range and typed and len(each["limb_distances"]) == len(LIMBS)):
                raise ValueError
            if each["similarity_summed"] is not None and np.isnan(np.array(each["limb_distances"], float)).all():
                raise ValueError
        return {key: told[key] for key in ("similarity", "segments")}
    except (KeyError, TypeError, ValueError):
        raise BadInputError(path, "it is not a group's synchrony", _SAVE_AGAIN) from None


def read_ratings(path: Path) -> list[Rating]:
    """A row names a rehearsal's JSON, from the sheet's folder, any count of an eight, and a rating from 1 to 10."""
    rehearsals: dict[Path, dict[str, Any]] = {}
    ratings = []
    for row in read_sheet(path, ("rehearsal", "count", "rating")):
        if (rating := row["rating"].number(1, 10)) is None:
            continue
        saved = row["rehearsal"].path(path.parent)
        told = rehearsals[saved] = rehearsals.get(saved) or read_synchrony(saved)
        count = row["count"].filled().number(1, _MAX_COUNT, "Give one count of the eight") or 0
        scored = [
            index
            for index, each in enumerate(told["segments"])
            if each["counts"][0] <= count <= each["counts"][1] and each["similarity_summed"] is not None
        ]
        if not scored:
            raise row["count"].refusal(f"which was not scored in {saved.name}", "Correct it, or delete the row")
        ratings.append(rating_of(told, scored[0], (rating - 1) / 9, str(saved)))
    return ratings


def _read_json(path: Path, remedy: str) -> Any:
    if not path.is_file() or path.stat().st_size > _MAX_BYTES:
        raise BadInputError(path, "it is too large" if path.is_file() else "there is no such file", "Check the path")
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        raise BadInputError(path, "it is not JSON", remedy) from None
