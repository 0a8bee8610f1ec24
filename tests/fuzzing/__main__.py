"""`python -m tests.fuzzing SECONDS [FILE...]`: that much CPU time for each parser, in 3 GB."""

import resource
import sys
import time
import traceback
import warnings
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.fuzzing.parsers import PARSERS


def faults_of(parser, path, cpu_s):
    """The first seed for each line that fails."""
    sample, until_s, faults, read = parser.sample(path), time.process_time() + cpu_s, {}, 0
    for seed in takewhile(lambda _: time.process_time() < until_s, count()):
        content = parser.damaged(sample, seed)
        try:
            read += parser.attempt(path, content)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in Rust is not an Exception
            ours = [each for each in traceback.extract_tb(error.__traceback__) if "site-packages" not in each.filename]
            faults.setdefault(f"{Path(ours[-1].filename).name}:{ours[-1].lineno}", f"seed {seed}, {error!r:.200}")
    print(f"{parser.file}: {seed + 1} tried, {read} read", flush=True)
    return faults


def main(cpu_s, *files):
    resource.setrlimit(resource.RLIMIT_AS, (3 * 10**9, 3 * 10**9))
    warnings.simplefilter("error", RuntimeWarning)
    found = 0
    for parser in [each for each in PARSERS if each.file in files or not files]:
        with TemporaryDirectory() as folder:
            for place, fault in faults_of(parser, Path(folder) / parser.file, float(cpu_s)).items():
                print(f"  {place}: {fault}", flush=True)
                found = 1
    return found


sys.exit(main(*sys.argv[1:]))
