"""Writes the typed stubs of these files into shared/eightcount_api/v1."""

import shutil
import sys
from importlib.resources import files
from pathlib import Path

from grpc_tools import protoc

PROTO = Path(__file__).parent


def generate() -> int:
    plugins = [
        f"--plugin={shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)}"
        for name in ("protoc-gen-mypy", "protoc-gen-mypy_grpc")
    ]
    shared = PROTO.parent / "shared"
    outputs = [f"--python_out={shared}", f"--grpc_python_out={shared}"]
    outputs += [f"--mypy_out=quiet:{shared}", f"--mypy_grpc_out=quiet,only_async:{shared}"]
    includes = [f"-I{PROTO}", f"-I{files('grpc_tools') / '_proto'}"]
    status = protoc.main(["protoc", *includes, *plugins, *outputs, *map(str, PROTO.rglob("*.proto"))])
    (shared / "eightcount_api/v1/__init__.py").touch()
    for stub in shared.glob("eightcount_api/v1/*_pb2.pyi"):
        stub.write_text(_accepting_datetimes(stub.read_text(encoding="utf-8")), encoding="utf-8")
    return int(status)


def _accepting_datetimes(stub: str) -> str:
    """Protobuf takes a datetime for a Timestamp, which mypy-protobuf does not know."""
    argument = "_timestamp_pb2.Timestamp | None ="
    return stub.replace(argument, f"_datetime.datetime | {argument}") + "\nimport datetime as _datetime\n"


if __name__ == "__main__":
    sys.exit(generate())
