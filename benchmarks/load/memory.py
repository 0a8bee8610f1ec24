"""Whether memory stays flat through a long run."""

import asyncio
import time
from collections import Counter

from benchmarks.load.costs import listed
from benchmarks.load.figures import Verdict
from benchmarks.load.system import System

MAX_GROWTH = 0.05
_EVERY_S = 10
_PARTS = 6


async def memory_until(system: System, end_s: float) -> list[Counter[str]]:
    samples = []
    while time.time() < end_s:
        samples.append(await asyncio.to_thread(system.allocated_mb))
        await asyncio.sleep(_EVERY_S)
    return samples


def show_growth(verdict: Verdict, samples: list[Counter[str]]) -> None:
    """The first sixth is left to caches and allocators to fill."""
    size = len(samples) // _PARTS
    means = [_mean(samples[part * size : (part + 1) * size]) for part in range(_PARTS)]
    print("\nMean allocated MB, in each sixth of the run")
    for mean in means:
        print(f"  {mean.total():.0f}: {listed(mean, '.0f')}")
    growth = means[-1].total() / means[1].total() - 1
    line = f"From the second sixth to the last: {growth:+.1%}"
    verdict.show(line, f"memory grows by under {MAX_GROWTH:.0%}", met=growth < MAX_GROWTH)


def _mean(samples: list[Counter[str]]) -> Counter[str]:
    return Counter({name: total / len(samples) for name, total in sum(samples, Counter[str]()).items()})
