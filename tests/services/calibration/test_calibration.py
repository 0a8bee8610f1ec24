import json
from pathlib import Path

import pytest

from benchmarks.calibration import errors
from eightcount.demo.puppet import HEIGHT_M
from eightcount.rig.camera_files import lenses_json, read_rig, rig_json
from eightcount_api.conversions import to_camera_track
from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1 import bus_pb2
from eightcount_api.v1 import calibration_pb2 as pb
from eightcount_api.v1.calibration_pb2_grpc import CalibrationServiceStub
from eightcount_api.v1.rigs_pb2 import RigRequest
from tests.rig.scenes import film, lenses_of, ring, walk
from tests.services.cast import new_rig, new_studio
from tests.services.stack import eventually, files_holding
from tests.services.takes import obeying

CAMERAS = ring(0, 80)


@pytest.fixture
async def cast(stack):
    await stack.start("studio", "calibration")
    return await new_studio(stack)


def walk_of(tracks):
    tracks = [to_camera_track(*each) for each in tracks.items()]
    return bus_pb2.Walk(tracks=tracks, lenses=lenses_json(lenses_of(CAMERAS))).SerializeToString()


async def calibrate(stack, cast, rig, link, data):
    """The parts come backwards, and twice."""
    calibrations = stack.stub(CalibrationServiceStub, cast.teacher)
    started = await calibrations.StartCalibration(pb.StartCalibrationRequest(rig_id=rig.rig_id, height_m=HEIGHT_M))
    parts = [data[first : first + 200_000] for first in range(0, len(data), 200_000)]
    for index in 2 * list(reversed(range(len(parts)))):
        part = bus_pb2.WalkPart(index=index, total=len(parts), data=parts[index])
        await link.store(rig.walk(started.calibration_id), part.SerializeToString(), {})

    async def concluded():
        found = await calibrations.GetCalibration(pb.CalibrationRequest(calibration_id=started.calibration_id))
        return found if found.state != pb.CALIBRATION_STATE_WALKING else None

    return await eventually(concluded)


async def test_a_synthetic_walk_is_solved_sent_to_the_rig_and_not_kept(stack, cast):
    rig, link = await new_rig(stack, cast)
    tracks = film(CAMERAS)
    data = walk_of(tracks)
    async with obeying(rig, link) as commands:
        solved = await calibrate(stack, cast, rig, link, data)
        await eventually(lambda: commands[-1].HasField("use_cameras"))
    assert (solved.version, solved.verdict[:4]) == (1, "Good")
    assert commands[-1].use_cameras.cameras == solved.cameras
    assert errors(read_rig(Path("a.json"), solved.cameras.encode()), CAMERAS, tracks, [0, 0])["rotation"] < 0.01
    await stack.runtimes["calibration"].database.wipe_log()
    await eventually(lambda: not files_holding(stack.settings.folder, data[100_000:100_064]))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (lambda: walk_of(film(CAMERAS, lambda times_s: walk(0 * times_s))), "hardly moved|still"),
        (lambda: bus_pb2.Walk(refusal="Nobody came.").SerializeToString(), "Nobody came"),
        (lambda: b"\xff" * 10, "not a Walk"),
    ],
)
async def test_a_refused_walk_says_why_and_leaves_the_cameras_as_they_were(stack, cast, data, cause):
    rig, link = await new_rig(stack, cast)
    calibrations = stack.stub(CalibrationServiceStub, cast.teacher)
    before = await calibrations.SetCameras(pb.SetCamerasRequest(rig_id=rig.rig_id, cameras=rig_json(CAMERAS)))
    async with obeying(rig, link):
        refused = await calibrate(stack, cast, rig, link, data())
    assert refused.state == pb.CALIBRATION_STATE_REFUSED
    assert any(words in refused.verdict for words in cause.split("|")), refused.verdict
    assert await calibrations.GetCameras(RigRequest(rig_id=rig.rig_id)) == before


async def test_a_rig_that_was_off_gets_its_cameras_when_it_reports(stack, cast):
    rig, link = await new_rig(stack, cast)
    calibrations = stack.stub(CalibrationServiceStub, cast.teacher)
    with pytest.raises(NotNowError, match="offline"):
        await calibrations.StartCalibration(pb.StartCalibrationRequest(rig_id=rig.rig_id, height_m=1.7))
    with pytest.raises(InvalidError, match="cameras"):
        await calibrations.SetCameras(pb.SetCamerasRequest(rig_id=rig.rig_id, cameras=json.dumps({"cameras": 1})))
    with pytest.raises(NotFoundError, match="not been calibrated"):
        await calibrations.GetCameras(RigRequest(rig_id=rig.rig_id))
    for _ in range(2):
        await calibrations.SetCameras(pb.SetCamerasRequest(rig_id=rig.rig_id, cameras=rig_json(CAMERAS)))
    async with obeying(rig, link) as commands:
        await link.tell(rig.health, bus_pb2.RigHealth(calibration_version=1).SerializeToString())
        [command] = await eventually(lambda: commands)
    assert command.use_cameras.calibration_version == 2


async def test_moved_cameras_keep_their_lenses_and_lags_and_a_stale_or_senseless_move_is_refused(stack, cast):
    rig, _ = await new_rig(stack, cast)
    calibrations, before = stack.stub(CalibrationServiceStub, cast.teacher), ring(0, 80, lags_s=(0.1, 0.2))
    await calibrations.SetCameras(pb.SetCamerasRequest(rig_id=rig.rig_id, cameras=rig_json(before)))
    place = (await stack.stub(CalibrationServiceStub, cast.child).GetFloorPlan(RigRequest(rig_id=rig.rig_id))).cameras[
        1
    ]
    place.at_m.y += 0.3

    def move(version, **changes):
        fields = {"name": place.name, "at_m": place.at_m, "ahead": place.ahead, "up": place.up} | changes
        return calibrations.MoveCameras(pb.MoveCamerasRequest(rig_id=rig.rig_id, version=version, moved=[fields]))

    saved = await move(1)
    moved, wanted = read_rig(Path("a.json"), saved.cameras.encode()).cameras[1], before.cameras[1]
    assert moved.project([[0.5, 1.3, 0.2]]) == pytest.approx(wanted.project([[0.5, 1, 0.2]]), abs=0.01)
    assert (saved.version, moved.lag_s) == (2, 0.2)
    with pytest.raises(NotNowError, match="calibrated again"):
        await move(1)
    with pytest.raises(InvalidError, match="no such camera"):
        await move(2, name="door")
    with pytest.raises(InvalidError, match="right angles"):
        await move(2, up=place.ahead)
    assert await calibrations.GetCameras(RigRequest(rig_id=rig.rig_id)) == saved
