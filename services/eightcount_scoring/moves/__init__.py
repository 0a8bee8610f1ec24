"""Key poses and named moves."""

from eightcount_api.subjects import ANY, Event, event
from eightcount_scoring.moves.dances import Dances
from eightcount_scoring.moves.finder import Finder
from eightcount_scoring.moves.key_poses import KeyPoses
from eightcount_scoring.moves.marking import Marking
from eightcount_scoring.moves.repertoire import Repertoires
from eightcount_scoring.references import References
from eightcount_service.consumer import Job
from eightcount_service.runtime import Runtime

_CHECK_CONSENT_EVERY_S = 3600


class Moves(Marking, Finder):
    """MoveService."""


async def start(runtime: Runtime, references: References) -> None:
    dances, repertoires = Dances(runtime, references), Repertoires(runtime)
    runtime.serve("KeyPoseService", KeyPoses(runtime, dances))
    runtime.serve("MoveService", Moves(runtime, dances, repertoires))
    runtime.consume(Job("scoring-examples", event(ANY, Event.TAKE_DELETED, ANY), repertoires.forget_take))
    runtime.repeat(repertoires.check_consents, every_s=_CHECK_CONSENT_EVERY_S)
