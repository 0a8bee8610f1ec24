"""Whatever any release has stored must open whole, and whatever a later one stores must be refused as that."""

import asyncio
import io
import json
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from eightcount.errors import BadInputError
from eightcount.formats import NewerFormatError
from eightcount_api.catalog import GRPC_SERVICES
from eightcount_api.errors import NotFoundError, NotNowError, NotSignedInError
from eightcount_cli.backups.restoring import restore
from eightcount_edge.hosted.spool import Spool
from eightcount_progress.assembly import assemble
from eightcount_service import runtime
from eightcount_service.identity import Caller
from tests.services.isolation.world import CALLS
from tests.stored.files import FORMATS, PIECE
from tests.stored.system import TIMELESS, rows_in, stack_in

SETS = sorted(Path(__file__).with_name("sets").iterdir())
SAMPLES = [(folder / each.file, each) for folder in SETS for each in FORMATS if (folder / each.file).exists()]
every_set = pytest.mark.parametrize("folder", SETS, ids=lambda folder: folder.name)


def contents(file, data):
    if file.endswith(".npz"):
        return {name: array.tolist() for name, array in np.load(io.BytesIO(data)).items()}
    return json.loads(data) if file.endswith(".json") else data


def assert_holds(new, old, place):
    """Keys may have been added."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}.{key}"
            assert_holds(new[key], value, f"{place}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for pair in zip(new, old, strict=True):
            assert_holds(*pair, place)
    else:
        assert new == (pytest.approx(old, nan_ok=True) if isinstance(old, float) else old), place


def test_the_newest_set_has_every_format():
    assert {each.file for each in FORMATS} == {each.file for _, each in SAMPLES}


@pytest.mark.parametrize(("path", "kind"), SAMPLES, ids=[f"{path.parent.name}/{path.name}" for path, _ in SAMPLES])
def test_a_sample_opens_whole_and_a_later_format_is_refused_as_that(path, kind, tmp_path):
    old = contents(kind.file, path.read_bytes())
    assert_holds(contents(kind.file, kind.reopened(path)), old, kind.file)
    if kind.version:
        *above, key = kind.version.split(".")
        within = old[above[0]] if above else old
        within[key] = f"{within[key]}9" if isinstance(within[key], str) else 99
        if (later := tmp_path / kind.file).suffix == ".npz":
            np.savez(later, **old)
        else:
            later.write_text(json.dumps(old))
        with pytest.raises(BadInputError, match=r"newer Eightcount wrote it|another version|this Eightcount reads"):
            kind.reopened(later)


@every_set
def test_a_spooled_take_still_becomes_motion_and_a_later_one_is_left_alone(folder, tmp_path):
    spool = Spool(shutil.copytree(folder / "spool", tmp_path / "spool"))
    [item] = spool.items()
    assert (item.opened.kind, item.opened.started_unix_s, item.unsent) == ("take", 1000, [PIECE])
    times_s = np.load(io.BytesIO(assemble([spool.read(PIECE)], 1000, 1010).npz))["t"]
    assert times_s == pytest.approx(1002 + np.arange(3) / 15, abs=0.01)

    (path := tmp_path / "spool" / item.id / PIECE.name).write_bytes(path.read_bytes().replace(b"spool 1", b"spool 2"))
    with pytest.raises(NewerFormatError):
        spool.read(PIECE)


@every_set
@pytest.mark.parametrize("source", ["data", "backups"])
async def test_a_data_folder_and_its_backup_answer_as_they_did(folder, source, tmp_path, monkeypatch):
    # Or retention would clear away the sample as it ages.
    monkeypatch.setattr(runtime, "_forever", lambda *_: asyncio.Event().wait())
    shutil.unpack_archive(folder / "system.tar.xz", tmp_path, filter="data")
    before = rows_in(tmp_path / "data")
    async with stack_in(tmp_path / ("data" if source == "data" else "new"), tmp_path / "backups") as stack:
        if source == "backups":
            await restore(stack.settings, None)
        await stack.start(*GRPC_SERVICES)
        if source == "data":
            after = rows_in(stack.settings.folder)
            for table in (name for name in before if not name.endswith("_version")):
                assert_holds(after[table], before[table], table)
        answers = json.loads((tmp_path / "answers.json").read_text())
        assert {answer["call"] for answer in answers} > TIMELESS
        for answer in answers:
            call = CALLS[answer["call"]]
            with suppress(*() if call.name in TIMELESS else (NotFoundError, NotNowError, NotSignedInError)):
                reply = await stack.peers.call(
                    call, ParseDict(answer["request"], call.request()), Caller(**answer["by"])
                )
                if call.name in TIMELESS:
                    assert_holds(MessageToDict(reply), answer["reply"], call.name)


async def test_a_later_backup_is_refused_as_that(tmp_path):
    shutil.unpack_archive(SETS[-1] / "system.tar.xz", tmp_path, filter="data")
    [manifest] = (tmp_path / "backups" / "manifests").iterdir()
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    with pytest.raises(NewerFormatError):
        await restore(stack_in(tmp_path / "new", tmp_path / "backups").settings, None)
