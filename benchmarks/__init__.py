"""Speed and accuracy measurements. Run one with `python -m benchmarks.NAME`."""

import os
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

DATA = Path(os.environ.get("EIGHTCOUNT_DATA", Path(__file__).parents[2] / "shared" / "data"))
