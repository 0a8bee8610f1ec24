"""The floor's arithmetic, run in Node."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

WEB = Path(__file__).parents[2] / "web"
CLICKS_S = 0.75 * np.arange(14)


def evaluated(module, expression):
    source = f'import * as it from "./src/app/dance/{module}"; console.log(JSON.stringify({expression}))'
    script = subprocess.check_output([WEB / "node_modules/.bin/esbuild", "--bundle"], input=source, text=True, cwd=WEB)
    return json.loads(subprocess.check_output(["node"], input=script, text=True))


def delays_of(runs):
    return evaluated("taps", f"{json.dumps([list(run) for run in runs])}.map(it.delayOf)")


def test_missed_stray_and_doubled_taps_leave_the_delay_as_it_is():
    random = np.random.default_rng(0)
    delays_s, runs = random.uniform(0.08, 0.45, 200), []
    for delay_s in delays_s:
        taps_s = np.delete(CLICKS_S + delay_s + random.normal(0, 0.02, 14), random.choice(14, 2))
        runs.append([*taps_s, *random.uniform(0, 10, 2), taps_s[5] + 0.01])
    found = delays_of(runs)
    assert {each["outcome"] for each in found} == {"measured"}
    assert [each["extra_s"] for each in found] == pytest.approx(delays_s, abs=0.025)


def test_a_run_that_is_uneven_short_or_at_another_tempo_is_refused():
    random = np.random.default_rng(0)
    at_random = [np.sort(random.uniform(0, 10.5, 14)) for _ in range(200)]
    runs = [*at_random, CLICKS_S * 1.05, np.arange(0.1, 10, 0.375), np.arange(0, 10, 0.05), CLICKS_S[:6] + 0.2, []]
    assert {each["outcome"] for each in delays_of(runs)} == {"uneven", "too_few"}


def test_tapping_a_little_early_or_late_keeps_the_browsers_figure():
    assert delays_of([CLICKS_S - 0.06, CLICKS_S + 0.02]) == [{"outcome": "measured", "extra_s": 0}] * 2


def test_counts_follow_uneven_beats_and_carry_on_past_both_ends():
    lesson = {"start_s": 0, "end_s": 4.1, "counts": {"beats_s": [1, 1.5, 2.1, 2.8], "first_count": 1}}
    asked = "[[-1, 0, 1, 2, 3, 4].map((n) => c.start_s(n)), [0.4, 1, 1.5, 2.7, 3.6].map((s) => c.at(s)), c.last]"
    starts_s, counts, last = evaluated("counts", f"((c) => {asked})(new it.Counts({json.dumps(lesson)}))")
    assert starts_s == pytest.approx([0.5, 1, 1.5, 2.1, 2.8, 3.5])
    assert (counts, last) == ([-2, 0, 1, 2, 4], 4)
