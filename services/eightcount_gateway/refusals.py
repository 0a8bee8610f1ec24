"""Every failure as a status and a sentence, the same over REST and the WebSocket."""

import logging
import math
from dataclasses import dataclass, field

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from eightcount_api import errors
from eightcount_service.logs import request_id

_STATUSES: dict[type[Exception], int] = {
    errors.NotSignedInError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.NotNowError: 409,
    errors.InvalidError: 422,
    errors.TooOftenError: 429,
    errors.UnavailableError: 503,
}
# A service's refusal does not say how long it will last.
_USUAL_WAIT_S = {429: 60, 503: 2}
_ROUTING = {
    404: "There is nothing at this address. /openapi.json lists what there is.",
    405: "This address does not take that method. /openapi.json lists what it takes.",
}
_MAX_PLACE_LENGTH = 100

log = logging.getLogger(__name__)


@dataclass(eq=False)
class HttpError(errors.RefusalError):
    status: int
    detail: str
    wait_s: float | None = None
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def retry_after_s(self) -> int | None:
        return math.ceil(self.wait_s) if self.wait_s else _USUAL_WAIT_S.get(self.status)

    def response(self) -> JSONResponse:
        headers = dict(self.headers)
        if self.retry_after_s:
            headers["retry-after"] = str(self.retry_after_s)
        if self.status == 401:
            headers["www-authenticate"] = "Bearer"
        return JSONResponse({"detail": self.detail, "request_id": request_id.get()}, self.status, headers)


def explain(error: Exception) -> HttpError:
    """Whatever is no refusal is logged, and its text is kept from the client."""
    if isinstance(error, HttpError):
        return error
    if isinstance(error, HTTPException):
        detail = _ROUTING.get(error.status_code, error.detail)
        return HttpError(error.status_code, detail, headers=dict(error.headers or {}))
    if isinstance(error, ValidationError):
        return _invalid(error)
    if status := _STATUSES.get(type(error)):
        return HttpError(status, str(error))
    log.error("A request failed", exc_info=error)
    return HttpError(500, "Something went wrong on our side. Try again, and report the request id if it goes on.")


def _invalid(error: ValidationError) -> HttpError:
    first = error.errors(include_url=False, include_input=False, include_context=False)[0]
    cause = first["msg"][: 3 * _MAX_PLACE_LENGTH]
    if first["type"] == "json_invalid":
        return HttpError(400, f"{cause}. Send JSON in UTF-8, nested at most 200 deep.")
    place = ".".join(map(str, first["loc"]))[:_MAX_PLACE_LENGTH]
    subject = f"`{place}`" if place else "The request"
    problem = {"missing": "is missing", "extra_forbidden": "is not known here"}.get(first["type"], f"is wrong: {cause}")
    return HttpError(422, f"{subject} {problem}. /openapi.json has the fields and their limits.")
