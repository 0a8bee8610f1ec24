"""A few seeds of each. `python -m tests.fuzzing` goes on for longer."""

import pytest

from tests.fuzzing.parsers import PARSERS, labels, motion


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("parser", PARSERS, ids=lambda parser: parser.file)
def test_damage_gives_a_usable_result_or_one_line(parser, tmp_path):
    path = tmp_path / parser.file
    sample = parser.sample(path)
    assert parser.attempt(path, sample)
    for seed in range(8 if parser.read in (motion, labels) else 50):
        parser.attempt(path, parser.damaged(sample, seed))
