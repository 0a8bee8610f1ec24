"""Export, erasure and retention, across every service."""

from eightcount_service import backups, journal
from eightcount_service.runtime import Runtime
from eightcount_studio.privacy import erasures, exports, retention
from eightcount_studio.privacy.calls import PrivacyCalls
from eightcount_studio.tables.privacy import JournalRow


async def start(runtime: Runtime) -> None:
    runtime.serve("PrivacyService", PrivacyCalls(runtime))
    runtime.repeat(lambda: erasures.carry_on(runtime), every_s=1)
    runtime.repeat(lambda: exports.make_next(runtime), every_s=1)
    runtime.repeat(lambda: retention.sweep(runtime), every_s=60)
    journal.keep(runtime, JournalRow)
    backups.watch(runtime)
