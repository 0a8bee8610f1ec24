"""A camera's fault goes to its studio, and not to the operator."""

from datetime import datetime, timedelta

from eightcount_api.faults import DARK
from eightcount_api.v1.bus_pb2 import RigHealth
from eightcount_studio.tables.rigs import RigRow

# A camera takes a few seconds to open, or to be plugged in again.
_LASTING = timedelta(minutes=2)
_FORGOTTEN_AFTER = timedelta(days=3)


def faults_of(health: RigHealth | None) -> list[str]:
    """Where no camera sees anything, a dark one only means that the lights are off."""
    if health is None:
        return []
    lit = any(not camera.fault for camera in health.cameras)
    return [camera.fault for camera in health.cameras if camera.fault and (lit or DARK not in camera.fault)]


def is_news(rig: RigRow, faulty: bool, seen_at: datetime) -> bool:
    """Notes this report in the row. True once for a fault that lasts, however often it then comes and goes."""
    was_off = rig.last_seen_at is None or seen_at - rig.last_seen_at > _LASTING
    rig.faulty_since = (seen_at if was_off else rig.faulty_since or seen_at) if faulty else None
    if rig.faulty_since is None or seen_at - rig.faulty_since < _LASTING:
        return False
    known = rig.fault_known_at is not None and seen_at - rig.fault_known_at < _FORGOTTEN_AFTER
    rig.fault_known_at = seen_at
    return not known
