"""Peers run in venvs of their own, so that their dependencies stay out of ours."""

import subprocess
import venv
from pathlib import Path


def peer_python(name: str, requirement: str) -> Path:
    home = Path(__file__).parents[1] / f".venv-{name}"
    python = home / "bin" / "python"
    if not python.exists():
        venv.create(home, with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", requirement], check=True)
    return python
