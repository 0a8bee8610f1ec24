"""Puts the gRPC stubs, the web bundles and Google's pose weights in the wheel, which then downloads nothing."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AssetsHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        subprocess.run([sys.executable, root / "proto/generate.py"], check=True)
        build_web(root / "web")
        replace_folder(root / "shared/eightcount/report/bundle", with_copy_of=root / "web/dist/report")
        replace_folder(root / "services/eightcount_gateway/app", with_copy_of=root / "web/dist/app")
        subprocess.run([sys.executable, "-m", "pose_networks"], cwd=root, check=True)


def build_web(web: Path) -> None:
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit("Building Eightcount needs npm, which is not on PATH. Install Node.js and try again.")
    shutil.rmtree(web / "dist", ignore_errors=True)
    # The bundler is a development dependency, which NODE_ENV=production would leave out.
    for arguments in (["ci", "--include=dev", "--ignore-scripts"], ["run", "build"]):
        if subprocess.run([npm, *arguments], cwd=web, check=False).returncode:
            raise SystemExit(f"`npm {' '.join(arguments)}` failed in {web}. Its own message is above.")


def replace_folder(folder: Path, *, with_copy_of: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(with_copy_of, folder)
