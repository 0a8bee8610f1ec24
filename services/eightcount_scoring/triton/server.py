"""Runs the Triton server that comes in NVIDIA's nvidia-pytriton wheel, on a CPU.

It needs a virtual environment of its own: its Python backend returns empty tensors under NumPy 2.
"""

import os
import shutil
import subprocess
from pathlib import Path

from eightcount.errors import BadInputError
from eightcount_scoring.triton.repository import write_repository

_PRINT_LIBRARY_FOLDER = "import sysconfig; print(sysconfig.get_config_var('LIBDIR'))"


def lay_out(venv: Path, folder: Path) -> dict[str, str]:
    """Fills `folder` with models/, backends/ and a link to tritonserver. Gives the environment that it needs."""
    venv = venv.absolute()
    if (server := next(venv.glob("lib/python*/site-packages/pytriton/tritonserver"), None)) is None:
        raise BadInputError(venv, "it holds no Triton", "Install nvidia-pytriton, onnxruntime and 'numpy<2' in it")
    shutil.rmtree(folder, ignore_errors=True)
    write_repository(folder / "models")
    backend = folder / "backends/python"
    backend.mkdir(parents=True)
    stubs = server / "python_backend_stubs" / server.parents[2].name.removeprefix("python")
    for part in {each.name: each for each in (*(server / "backends/python").iterdir(), *stubs.iterdir())}.values():
        (backend / part.name).symlink_to(part)
    (folder / "tritonserver").symlink_to(server / "bin/tritonserver")
    libraries = subprocess.check_output([venv / "bin/python", "-c", _PRINT_LIBRARY_FOLDER], text=True).strip()
    # The backend takes its packages from the first python3 on PATH.
    return {"PATH": os.pathsep.join([str(venv / "bin"), *os.get_exec_path()]), "LD_LIBRARY_PATH": libraries}


def triton_command(venv: Path, folder: Path, port: int, metrics_port: int) -> tuple[list[str | Path], dict[str, str]]:
    """The command and its environment, for loopback."""
    options = {
        "model-repository": folder / "models",
        "backend-directory": folder / "backends",
        "backend-config": f"python,shm-region-prefix-name=eightcount-{port}-",
        "allow-http": "false",
        "grpc-address": "127.0.0.1",
        "grpc-port": port,
        "metrics-address": "127.0.0.1",
        "metrics-port": metrics_port,
        "allow-gpu-metrics": "false",
        "exit-timeout-secs": 3,
    }
    return [folder / "tritonserver", *(f"--{name}={value}" for name, value in options.items())], lay_out(venv, folder)
