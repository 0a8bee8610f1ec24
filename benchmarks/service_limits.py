"""Synthetic input at the service's limits, sent many times at once from several sign-ins to a real `eightcount up`.

Exits 1 if a service needs more memory than the Helm chart lets it have, or an answer is not one that the docs promise.
`python -m benchmarks.service_limits [WORD...]` runs the cases with one of those words in their names.
"""

import asyncio
import base64
import json
import sys
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import cycle
from operator import call
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import yaml
from websockets.exceptions import ConnectionClosed, InvalidStatus

from benchmarks import limits
from benchmarks.features.studio import PATIENCE_S, Studio, id_of
from benchmarks.lesson_making import as_owner
from benchmarks.load.system import System, running
from eightcount.spreadsheet import xlsx_bytes
from eightcount_gateway.routes import MAX_JSON_BYTES
from tests.services.screen import open_socket, rest_client

LONGEST_S = 899
SIGN_INS, AT_ONCE = 3, 12
# Whoever has to wait past a call's deadline, or finds every place taken, is told to try again.
BUSY = {409, 429, 503}
VALUES = Path(__file__).parents[1] / "deploy/helm/values.yaml"

Answers = Counter[int]
# Its name, what it does, and the answer that it should get.
Case = tuple[str, Callable[[], Answers], int]


def allowed_mb() -> dict[str, float]:
    services = yaml.safe_load(VALUES.read_text(encoding="utf-8"))["services"]
    sizes = {name: each["resources"]["limits"]["memory"] for name, each in services.items()}
    return {name: int(size[:-2]) * {"Mi": 2**20, "Gi": 2**30}[size[-2:]] / 1e6 for name, size in sizes.items()}


class Flood:
    def __init__(self, system: System, studio: Studio) -> None:
        self._url, self._tokens = system.url, cycle([studio.sign_in_again() for _ in range(SIGN_INS)])

    def rest(self, method: str, path: str, **options: object) -> Callable[[], Answers]:
        async def ask() -> int:
            async with rest_client(self._url, next(self._tokens)) as client:
                async with client.stream(method, f"/api/{path}", timeout=PATIENCE_S, **options) as reply:
                    async for _ in reply.aiter_raw():
                        pass
                return reply.status_code

        return partial(_at_once, ask)

    def file(self, path: str, content: bytes) -> Callable[[], Answers]:
        return self.text(path, json.dumps({"content": base64.b64encode(content).decode()}))

    def text(self, path: str, body: str) -> Callable[[], Answers]:
        return self.rest("POST", path, content=body.encode(), headers={"content-type": "application/json"})

    def sockets(self, message: str) -> Callable[[], Answers]:
        """Each sends until it is closed, and reads nothing before that. Its answer is the code that closed it."""

        async def send() -> int:
            try:
                async with open_socket(self._url, next(self._tokens), max_queue=None) as socket:
                    while True:
                        await socket.send(message)
                        await asyncio.sleep(0)
            except ConnectionClosed as closed:
                return closed.rcvd.code if closed.rcvd else 1006
            except InvalidStatus as refusal:
                return refusal.response.status_code

        return partial(_at_once, send)


def _at_once(ask: Callable[[], Awaitable[int]]) -> Answers:
    async def gathered() -> Answers:
        return Counter(await asyncio.gather(*(ask() for _ in range(AT_ONCE))))

    return asyncio.run(gathered())


def _together(*floods: Callable[[], Answers]) -> Answers:
    with ThreadPoolExecutor(len(floods)) as threads:
        return sum(threads.map(call, floods), Counter())


def _roster(rows: int, columns: int) -> list[list[str]]:
    header = ["Name", "Date of birth", *(f"Note {at}" for at in range(columns - 2))]
    return [header, *([f"Dancer {row}", "1990-03-24", *["xxxxxxxx"] * (columns - 2)] for row in range(rows - 1))]


def requests(flood: Flood) -> Iterator[Case]:
    roster, ratings = partial(flood.file, "roster/preview"), partial(flood.file, "rating/import")
    yield "A roster of 3,000 rows and 100 columns", roster(limits.text(_roster(3000, 100))), 200
    yield "That roster as a workbook", roster(xlsx_bytes({"a": _roster(3000, 100)})), 200
    yield "A roster of 3,100 rows", roster(limits.text(_roster(3100, 2))), 422
    yield "A roster of a million cells", roster(xlsx_bytes({"a": limits.table(20_000, 50, 3)})), 422
    yield "A roster of 3 million empty lines", roster(b"\n" * 2_999_999), 422
    yield "A roster of 5 MB", roster(bytes(5 * 10**6)), 413
    yield "Ratings of a million cells", ratings(limits.text(limits.table(20_000, 50))), 200
    yield "JSON nested 100,000 deep", flood.text("classes", "[" * 100_000), 400
    yield "JSON of 4 MB of empty lists", flood.text("roster/preview", f'{{"sheet": [{"[]," * 1_300_000}[]]}}'), 413
    yield "JSON of 4 MB of wrong items", flood.text("roster/preview", f'{{"columns": [{"1," * 2_000_000}1]}}'), 413
    yield "JSON a byte too long", flood.text("classes", " " * (MAX_JSON_BYTES + 1)), 413
    yield "Sockets that never stop", flood.sockets('{"type": "ping", "sent_s": 1}'), 4429
    yield "Sockets with messages of 256 kB", flood.sockets(f"[{'[],' * (MAX_JSON_BYTES // 3 - 2)}[]]"), 4429


def dances(flood: Flood, studio: Studio, folder: Path) -> Iterator[Case]:
    """The longest lesson at the highest frame rate, and rehearsals of it with the most frames."""
    get, music = partial(flood.rest, "GET"), folder / "music.wav"
    limits.clicks(LONGEST_S, music)
    for fps in (60, 180, 240):
        limits.npz(LONGEST_S, fps, folder / f"{fps}.npz")

    def done(step: Callable[[], object]) -> Answers:
        step()
        return Counter([200])

    def rehearse(dancers: int) -> None:
        studio.rehearse([folder / f"{360 // dancers}.npz"] * dancers, lesson_id=id_of(studio.lesson))
        for dancer in studio.client.get(studio.rehearsal).json()["dancers"]:
            studio.take = f"takes/{dancer['take_id']}"
            studio.wait(studio.take, "reviewed")

    yield "Making a lesson", partial(done, partial(studio.make_lesson, motion=folder / "240.npz", music=music)), 200
    studio.client.post(
        f"{studio.lesson}/move-examples", json={"name": "A", "counts": {"first_count": 9, "last_count": 12}}
    )
    for part in ("draft", "waveform", "stage", "slow-music?speed=0.5", "key-poses", "moves"):
        yield f"The lesson's {part}", get(f"{studio.lesson}/{part}"), 200
    yield "Making a rehearsal of six", partial(done, partial(rehearse, 6)), 200
    for part in ("synchrony", "replay", "clip?first_count=9"):
        yield f"The rehearsal's {part}", get(f"{studio.rehearsal}/{part}"), 200
    yield "A take's export at 60 fps", get(f"{studio.take}/export?format=bvh"), 409
    yield "Making a rehearsal of two", partial(done, partial(rehearse, 2)), 200
    for part in ("", "/replay"):
        yield f"The couple's {part[1:] or 'review'}", get(f"couples/{id_of(studio.rehearsal)}{part}"), 200
    for part in ("replay", "key-poses", "moves", "motion"):
        yield f"A take's {part}", get(f"{studio.take}/{part}"), 200
    for kind in ("npz", "trc", "bvh"):
        yield f"A take's export as {kind}", get(f"{studio.take}/export?format={kind}"), 409
    paths = f"couples/{id_of(studio.rehearsal)}/replay", f"{studio.rehearsal}/synchrony", f"{studio.take}/replay"
    floods = *map(get, paths), partial(done, partial(rehearse, 2))
    yield "Replays and synchrony together, while takes are reviewed", partial(_together, *floods), 200


def is_within_limits(system: System, case: Case) -> bool:
    name, run, wanted = case
    system.forget_peaks()
    began_s, answers, allowed = time.monotonic(), run(), allowed_mb()
    wall_s = time.monotonic() - began_s
    system.wait_until_quiet()
    peaks_mb = system.peak_memory_mb()
    fullest = sorted(allowed, key=lambda service: -peaks_mb[service] / allowed[service])[:3]
    memory = ", ".join(f"{service} {peaks_mb[service]:.0f} of {allowed[service]:.0f} MB" for service in fullest)
    is_right = wanted in answers and set(answers) <= {wanted, *BUSY} and peaks_mb[fullest[0]] < allowed[fullest[0]]
    print(f"| {name} | {dict(answers)} | {wall_s:.1f} s | {memory} | {'' if is_right else 'WRONG'} |", flush=True)
    return is_right


def main(*words: str) -> int:
    wrong = 0
    with TemporaryDirectory() as name, running(Path(name, "up"), "--demo") as system, as_owner(system) as client:
        client.timeout = httpx.Timeout(PATIENCE_S)
        flood = Flood(system, studio := Studio(client))
        for cases in (requests(flood), dances(flood, studio, Path(name))):
            for case in cases:
                if not words or any(word in case[0] for word in (*words, "Making")):
                    wrong += not is_within_limits(system, case)
    return bool(wrong)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
