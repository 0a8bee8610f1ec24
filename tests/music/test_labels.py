import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from eightcount.errors import BadInputError
from eightcount.music.grid import CountGrid
from eightcount.music.labels import read_labels, write_labels

TIMES_S = [0.5, 1.0, 1.5, 2.0, 2.5]


def track(line="{0:.6f}\t{0:.6f}\t{1}\n", labels="78123"):
    return "".join(line.format(time_s, label, time_s + 0.5) for time_s, label in zip(TIMES_S, labels, strict=True))


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("labels") / "counts.txt"


@given(gaps_s=st.lists(st.floats(0.25, 1.5), min_size=2, max_size=40), data=st.data())
def test_a_round_trip_keeps_the_beats_and_the_one(path, gaps_s, data):
    grid = CountGrid(np.cumsum(gaps_s), data.draw(st.integers(0, len(gaps_s) - 1)))
    write_labels(grid, path)
    copy = read_labels(path)
    assert copy.beats_s == pytest.approx(grid.beats_s, abs=1e-6)
    assert copy.first_count == grid.first_count


def test_labels_count_the_lead_in_up_to_eight(path):
    write_labels(CountGrid(np.array(TIMES_S), 2), path)
    assert path.read_text() == track()


def test_a_lead_in_of_over_eight_counts_stays_a_lead_in(path):
    write_labels(CountGrid(np.arange(30) / 2, 17), path)
    assert read_labels(path).first_count == 17


FORMS = {
    "Windows": "\ufeff" + track().replace("\n", "\r\n"),
    "decimal commas": track().replace(".", ","),
    "semicolons and decimal commas": track().replace(".", ",").replace("\t", ";"),
    "spaces and decimal commas": track("{0} {0} {1}\n").replace(".", ","),
    "commas": track("{0:g},{0:g},{1}\n"),
    "quoted": track('"{0}","{0}","{1}"\n'),
    "spectral selections": track("{0}\t{0}\t{1}\n\\\t-1.000000\t6334.588867\n"),
    "regions": track("{0:g}\t{2:g}\t{1}\n"),
    "no end times": track("{0:g}\t{1}\n"),
    "unsorted": "".join(reversed(track().splitlines(keepends=True))),
    "titles and blank lines": "8 counts for Monday\nLesson 3\n\nstart\tend\tlabel\n" + track().replace("\n", "\n\n"),
    "bars of four": track(labels="34123"),
    "only the one numbered": track(labels=["", "", "1", "", ""]),
    "the one not numbered": track(labels=["7", "8", "", "", ""]),
    "words after numbers": track(labels=["7", "Count 8", "1 jump", "2: turn", "3"]),
    "half counts": track() + "1.75\t1.75\t&\n",
    "a second track of sections": track() + "1.5\t9\tChorus\n2.2\t2.2\tArms\n",
    "a deleted label": track().replace("1.500000\t1.500000\t1\n", ""),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_track_reads_the_same_however_it_was_saved(path, form):
    path.write_text(FORMS[form], encoding="utf-8", newline="")
    grid = read_labels(path)
    assert (grid.beats_s.tolist(), grid.first_count) == (TIMES_S, 2)


@pytest.mark.parametrize("line", ["{0:.6f}\t{0:.6f}\t\n", "{0:g}\t{0:g}\n", "{0}\n"])
def test_unnumbered_labels_start_at_count_one(path, line):
    path.write_text(track(line))
    grid = read_labels(path)
    assert (grid.beats_s.tolist(), grid.first_count) == (TIMES_S, 0)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "fewer than two"),
        (track().replace("1.000000\t1", "NaN\t1").encode(), "line 2 starts with 'NaN'"),
        (b"0:01.5\t0:01.5\t1\n", "line 1 starts with '0:01.5'"),
        (b"500\t500\t1\n1000\t1000\t2\n", "line 2 is past the limit"),
        (b"0\t0\t1\n2\t2\t5\n4\t4\t1\n", "2 s apart"),
        (track().encode("utf-16"), "not UTF-8"),
        (b"1\n" * 600_000, "over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_track_is_refused_with_its_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(BadInputError, match=cause):
        read_labels(path)


@given(text=st.text('0123456789.,;-e\t\n "\\&', max_size=60))
def test_any_text_gives_a_valid_grid_or_a_refusal(path, text):
    path.write_text(text)
    try:
        grid = read_labels(path)
    except BadInputError:
        return
    assert (np.diff(grid.beats_s) > 0).all()
