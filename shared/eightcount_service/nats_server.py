"""Finding nats-server, for running everything on one machine."""

import os
import shutil
import sys
from pathlib import Path


def find_nats_server() -> str | None:
    """Debian installs it off a user's PATH, and `make` puts it beside Python."""
    folders = (*os.get_exec_path(), str(Path(sys.executable).parent), "/usr/sbin")
    return shutil.which("nats-server", path=os.pathsep.join(folders))
