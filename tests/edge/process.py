"""The edge's commands as a user runs them."""

import asyncio
import os
import sys
from contextlib import asynccontextmanager


async def launch(*arguments, module="eightcount_cli", **streams):
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    command = sys.executable, "-m", module, *map(str, arguments)
    return await asyncio.create_subprocess_exec(*command, env=environment, **streams)


@asynccontextmanager
async def connected(state, *arguments, **options):
    """Unless the test has ended it, SIGTERM does, and it must then exit with 0."""
    process = await launch("edge", "connect", "--state", state, *arguments, **options)
    try:
        yield process
        if process.returncode is None:
            process.terminate()
            assert await process.wait() == 0
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()
