import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from eightcount.limits import MAX_CLOCK_S, MAX_DURATION_S
from eightcount.motion.files.npz import motion_from_npz_bytes
from eightcount.motion.motion import Motion
from eightcount_api.v1.bus_pb2 import Chunk, RoundTrip
from eightcount_progress.assembly import MARGIN_S, assemble
from tests.services.progress.scene import CLOCK_ID, chunks_of
from tests.timing.studio import START_S


def ticking(start_s, end_s, fps=10):
    """Every joint's position is the seconds since START_S."""
    since_s = np.arange(round(start_s * fps), round(end_s * fps)) / fps
    return Motion.from_joints(START_S + since_s, np.broadcast_to(since_s[:, None, None], (len(since_s), 33, 3)))


def assembled(chunks, start_s, end_s):
    assembly = assemble([chunk.SerializeToString() for chunk in chunks], START_S + start_s, START_S + end_s)
    return assembly.npz and motion_from_npz_bytes(assembly.npz), assembly.lost_frames


@given(st.integers(2, 12), st.floats(-1e6, 1e9))
def test_a_rig_that_restarts_on_another_clock_gives_one_motion_without_overlap(resumed_s, behind_s):
    before = chunks_of(ticking(0, 8), last=False)
    after = chunks_of(ticking(resumed_s, 20), first_index=len(before), clock_id="d" * 32, behind_s=behind_s)
    motion, lost_frames = assembled(before + after, 3.05, 15.05)
    np.testing.assert_allclose(motion.times_s - START_S, motion.joints_m[:, 0, 0], atol=1e-4)
    seen = {tenth for tenth in range(21, 161) if not 80 <= tenth < 10 * resumed_s}
    assert set(np.round(motion.joints_m[:, 0, 0] * 10)) == seen
    assert not lost_frames


def test_round_trips_in_any_chunk_serve_its_whole_clock_and_a_clock_with_none_is_lost():
    chunks = chunks_of(ticking(0, 8))
    unplaced = chunks_of(ticking(8, 12), clock_id="d" * 32)
    for chunk in chunks[:-1] + unplaced:
        chunk.ClearField("round_trips")
    motion, lost_frames = assembled(chunks + unplaced, 0, 12)
    assert (len(motion.times_s), lost_frames) == (80, True)


def test_the_longest_take_stays_within_what_can_be_read():
    motion, _ = assembled(chunks_of(ticking(-10, MAX_DURATION_S + 60, fps=2)), 0, MAX_DURATION_S + 30)
    assert MAX_DURATION_S - MARGIN_S <= motion.duration_s <= MAX_DURATION_S


@given(st.lists(st.tuples(*[st.floats(-MAX_CLOCK_S, MAX_CLOCK_S)] * 3), min_size=1, max_size=15))
def test_any_round_trips_that_are_accepted_give_a_readable_motion_or_none(stamps_s):
    trips = [RoundTrip(sent_s=min(a, c), shared_s=b, received_s=max(a, c)) for a, b, c in stamps_s]
    motion, _ = assembled([*chunks_of(ticking(0, 4)), Chunk(clock_id=CLOCK_ID, round_trips=trips)], 0, 4)
    assert motion is None or motion.duration_s <= 4 + 2 * MARGIN_S
