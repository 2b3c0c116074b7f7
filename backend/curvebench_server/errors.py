"""Errors that have an HTTP status of their own. Any other `UserError` is a 422."""

from curvebench_common.errors import UserError


class NotFound(UserError):
    """404."""


class Unnamed(UserError):
    """422: the request names no project, and there isn't exactly one."""


class Conflict(UserError):
    """409: the request is sound, but not in the present state."""


class Busy(Exception):
    """503, with `Retry-After`: a limit is reached. Nothing is wrong with the request."""

    def __init__(self, cause: str, seconds: int) -> None:
        super().__init__(f"{cause} Try again in {seconds} s.")
        self.headers = {"Retry-After": str(seconds)}
