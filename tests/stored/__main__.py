"""`python -m tests.stored` writes this release's set of samples anew. Earlier releases' sets are never changed."""

import asyncio
import shutil
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.stored.files import FORMATS, write_spool
from tests.stored.system import rows_in, write_system

target = Path(__file__).with_name("sets") / version("eightcount")
shutil.rmtree(target, ignore_errors=True)
target.mkdir(parents=True)
for each in FORMATS:
    (target / each.file).write_bytes(each.sample())
write_spool(target / "spool")
with TemporaryDirectory() as scratch:
    answered, asked = asyncio.run(write_system(target, Path(scratch)))
    empty = [table for table, rows in rows_in(Path(scratch) / "kept" / "data").items() if not rows]
print(f"Wrote {target}, with answers to {answered} of {asked} reads. Tables without a row: {', '.join(empty)}")
