"""What the two halves of MoveService share."""

from eightcount_scoring.moves.dances import Dances
from eightcount_scoring.moves.repertoire import Repertoires
from eightcount_service.runtime import Runtime


class Servicer:
    def __init__(self, runtime: Runtime, dances: Dances, repertoires: Repertoires) -> None:
        self.runtime, self.database, self.dances, self.repertoires = runtime, runtime.database, dances, repertoires
