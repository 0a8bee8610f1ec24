"""How often, and how many at once. Each replica counts for itself."""

import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager

from eightcount_gateway.refusals import HttpError

_MAX_KEYS = 50_000
_BUSY_WAIT_S = 5
_ROUNDING_S = 1e-4


class Rate:
    """Allows each key `burst` at once, and earns that back at `per_s`."""

    def __init__(self, per_s: float, burst: float, refusal: str) -> None:
        self._per_s, self._burst_s, self._refusal = per_s, burst / per_s, refusal
        # When each key will have earned everything back, in the order of their last use.
        self._clear_at_s: OrderedDict[str, float] = OrderedDict()

    @classmethod
    def per_minute(cls, count: int, what: str) -> "Rate":
        return cls(count / 60, count, f"That is over the limit of {count:,} {what} a minute. Wait, then try again.")

    def check(self, key: str = "", cost: float = 1) -> float:
        """Refuses as `spend` would, and spends nothing. Gives the seconds of allowance that would then be used up."""
        used_s = max(self._clear_at_s.get(key, 0) - time.monotonic(), 0) + cost / self._per_s
        if used_s > self._burst_s + _ROUNDING_S:
            raise HttpError(429, self._refusal, used_s - self._burst_s)
        return used_s

    def spend(self, key: str = "", cost: float = 1) -> None:
        now_s, clear_at_s = time.monotonic(), self._clear_at_s
        used_s = self.check(key, cost)
        while clear_at_s and (len(clear_at_s) >= _MAX_KEYS or next(iter(clear_at_s.values())) < now_s):
            clear_at_s.popitem(last=False)
        clear_at_s[key] = now_s + used_s
        clear_at_s.move_to_end(key)


class Places:
    """Allows each key `most` at a time."""

    def __init__(self, most: int, refusal: str) -> None:
        self._most, self._refusal = most, refusal
        self._taken: Counter[str] = Counter()

    @contextmanager
    def taking(self, key: str = "") -> Iterator[None]:
        if self._taken[key] >= self._most:
            raise HttpError(429, self._refusal, _BUSY_WAIT_S)
        self._taken[key] += 1
        try:
            yield
        finally:
            self._taken[key] -= 1
            if not self._taken[key]:
                del self._taken[key]
