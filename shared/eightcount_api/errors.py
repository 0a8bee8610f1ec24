"""Refusals that cross from one process to another. Their text is shown to users: the cause, then the next step."""


class RefusalError(Exception):
    pass


class InvalidError(RefusalError):
    """The request is malformed or past a limit of size."""


class NotSignedInError(RefusalError):
    pass


class ForbiddenError(RefusalError):
    """The caller's role may not do this."""


class NotFoundError(RefusalError):
    """Also for what exists but is not the caller's to see, so that nobody learns that it does."""


class NotNowError(RefusalError):
    """Something has to change first: consent, a plan's limit, a rig that is off."""


class TooOftenError(RefusalError):
    pass


class UnavailableError(RefusalError):
    """A part of the system is down. The same request will work later."""
