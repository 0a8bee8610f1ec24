"""Times every feature through the command line, REST, the WebSocket and the browser, at two sizes.

The larger videos are real ones looped, and the motions are synthetic. Exits 1 if anything grows faster than its input.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.features import commands, service
from benchmarks.features.costs import Cost, show
from benchmarks.features.inputs import Inputs

SCALES = (1, 10)
PARTS = {"commands": commands.costs, "service": service.costs}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.features", description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    only = parser.parse_args().only
    table: dict[str, list[Cost]] = {}
    for scale in SCALES:
        with TemporaryDirectory() as folder:
            inputs = Inputs(Path(folder), scale)
            for costs in [PARTS[only]] if only else PARTS.values():
                for feature, cost in costs(inputs):
                    print(f"{scale}x {feature}: {cost}", file=sys.stderr, flush=True)
                    table.setdefault(feature, []).append(cost)
    return show(table, SCALES[1] / SCALES[0])


if __name__ == "__main__":
    sys.exit(main())
