import pytest

from benchmarks.music_sounds import noise, silence, steady_beats, tune
from eightcount.music.labels import read_labels
from eightcount_cli.main import main
from tests.music.recordings import write_film, write_wav

BEATS_S = steady_beats(120, 15)


@pytest.mark.parametrize(("options", "bpm"), [([], 120), (["--bpm", "62"], 60)])
def test_the_counts_of_a_film_are_written_on_its_clock(tmp_path, options, bpm):
    film, labels = write_film(tmp_path / "film.mkv", {2: tune(BEATS_S)}), tmp_path / "counts.txt"
    assert main(["beats", str(film), "-o", str(labels), *options]) == 0
    grid = read_labels(labels)
    assert grid.bpm == pytest.approx(bpm, rel=0.01)
    assert abs(BEATS_S + 2 - grid.time_s(1)).min() < 0.02


@pytest.mark.parametrize(
    ("audio", "output", "cause"),
    [
        (silence(5), "counts.txt", "no sound"),
        (noise(10), "counts.txt", "no steady beat"),
        (tune(BEATS_S), "song.wav", "would replace"),
        (tune(BEATS_S), "missing/counts.txt", "folder does not exist"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(tmp_path, capsys, audio, output, cause):
    song = write_wav(tmp_path / "song.wav", audio)
    content = song.read_bytes()
    assert main(["beats", str(song), "-o", str(tmp_path / output)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert (list(tmp_path.iterdir()), song.read_bytes()) == ([song], content)
