"""How far the teacher's figure is from the music through seeks, loops, pauses and changes of speed, in Chromium.

python -m benchmarks.avatar_sync [--minutes 5]

tests/web/sync.py says how it is measured. The sound has been through the service's own encoding and change of speed.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.test_up import next_link, running_up, signed_in
from tests.web import sync
from tests.web.steps import PHONE

LIMIT_MS = 20


def measure(seconds):
    with tempfile.TemporaryDirectory() as folder, running_up(Path(folder), "--demo") as up, sync_playwright() as driver:
        (url, token), owner = next_link(up), signed_in(*next_link(up))
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags).new_page(
            viewport=PHONE, bypass_csp=True
        )
        page.add_init_script(sync.EAR)
        page.goto(f"{url}/#sign-in={token}")
        page.get_by_role("heading", name="Lessons").first.wait_for()
        page.goto(f"{url}/#/dance/{sync.add_pip_lesson(owner)}")
        sync.watch(page)
        done = sync.fidget(page, seconds)
        result = sync.measured(page)
        up.terminate()
        up.wait()
    return done, result


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--minutes", type=float, default=5)
    done, result = measure(60 * parser.parse_args().minutes)
    print(", ".join(f"{times} x {action}" for action, times in done.items()), f"({result.skipped} pips not compared)")
    by_speed = {f"{speed:g}x": result.ahead_ms[result.speeds == speed] for speed in np.unique(result.speeds)}
    for name, ahead_ms in (by_speed | {"all": result.ahead_ms}).items():
        off_ms = abs(ahead_ms)
        print(
            f"{name:>5}: {len(off_ms):3} pips, the figure {np.median(ahead_ms):+.1f} ms ahead, "
            f"p95 {np.percentile(off_ms, 95):.1f} ms off, worst {off_ms.max():.1f} ms, "
            f"{(off_ms > LIMIT_MS).sum()} over {LIMIT_MS} ms"
        )


if __name__ == "__main__":
    main()
