"""Trained levels as a JSON file: for each sequence, the report and the rows that the classifier is fitted to."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from eightcount.errors import BadInputError
from eightcount.formats import check_format
from eightcount.together.couples.features import FEATURES, FEATURES_VERSION
from eightcount.together.couples.levels import LEVELS, MAX_ROWS, METHOD_NAMES, Labelled, LevelModel, as_lists

FORMAT_VERSION = 1
_MAX_BYTES = 5 * 10**6
_TRAIN_AGAIN = "Make it again with `eightcount couple-levels`"


def levels_bytes(reports: Mapping[str, dict[str, Any]], recordings: Mapping[str, Sequence[Labelled]]) -> bytes:
    """Both are by sequence."""
    sequences: dict[str, dict[str, Any]] = {}
    for sequence, report in reports.items():
        sequences[sequence] = {"report": report}
        if report["used"]:
            model = LevelModel.of(report, recordings[sequence])
            sequences[sequence] |= {"classes": model.classes.tolist(), "rows": as_lists(model.rows)}
    versions = {"format_version": FORMAT_VERSION, "features_version": FEATURES_VERSION}
    return json.dumps(versions | {"features": list(FEATURES), "sequences": sequences}, allow_nan=False).encode()


def read_levels(path: Path, sequence: str) -> LevelModel | None:
    """None where the file has no levels in use for this sequence."""
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES)
    try:
        saved = json.loads(content)
        check_format(path, saved["format_version"], FORMAT_VERSION)
        if saved["features_version"] != FEATURES_VERSION:
            raise BadInputError(path, "it was trained on features that have since changed", _TRAIN_AGAIN)
        own = saved["sequences"].get(sequence)
        return _model(own) if own and own["report"]["used"] else None
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise BadInputError(path, "it is damaged or not a file of trained levels", _TRAIN_AGAIN) from error


def _model(saved: dict[str, Any]) -> LevelModel:
    method, levels = saved["report"]["method"], list(saved["report"]["levels"])
    rows, classes = np.array(saved["rows"], dtype=float), np.array(saved["classes"], dtype=int)
    is_table = rows.shape == (*classes.shape, len(FEATURES)) and classes.ndim == 1 and len(rows) <= MAX_ROWS
    has_levels = len(levels) > 1 and set(levels) <= set(LEVELS) and set(classes) == set(range(len(levels)))
    if not (is_table and has_levels and method in METHOD_NAMES) or (np.abs(rows) > 1e6).any():
        raise ValueError("not a training set")
    return LevelModel(method, levels, rows, classes)
