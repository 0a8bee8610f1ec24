"""Group synchrony."""

from eightcount_scoring.references import References
from eightcount_service.runtime import Runtime


async def start(runtime: Runtime, references: References) -> None:
    pass
