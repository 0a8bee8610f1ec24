"""The rating tool."""

from eightcount_progress.ratings.desk import Desk
from eightcount_progress.ratings.files import Files
from eightcount_progress.ratings.reports import Reports
from eightcount_service.runtime import Runtime


async def start(runtime: Runtime) -> None:
    runtime.serve("RatingService", Desk(runtime))
    runtime.serve("RatingFileService", Files(runtime))
    runtime.serve("RatingReportService", Reports(runtime))
