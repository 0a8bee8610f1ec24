"""Seeded damage to a file: to its bytes, to its numbers, and inside the JSON, zip or arrays that it is made of."""

import io
import json
import re
import struct
import zipfile

import numpy as np

NUMBERS = [0, -1, 1, 2, 255, 65535, 10**6, 2**31, -(2**31), 2**63, 10**30, 1e-9, 1e-300, 0.5, 1e9, 1e38, 1e308, -1e308]
NOT_NUMBERS = [float("nan"), float("inf"), -float("inf")]
WORDS = ["", " ", '"', "\n", "\r", "\t", ",", ";", "{", "}", "\0", "\x1b[2J", "\u2028", "²", "٣", "é" * 300, "9" * 5000]
VALUES = [*NUMBERS, *NOT_NUMBERS, *WORDS, "\ud800", None, True, [], {}, [[]], [None], {"": {}}]
_NUMBER = re.compile(rb"-?\d+(\.\d+)?(e-?\d+)?")


def mutated(content, random):
    for _ in range(random.choice((1, 1, 2, 4))):
        content = _once(content, random)
    return content


def _once(content, random):
    # Damage from outside stops at the first checksum or brace, and never meets the code behind it.
    if random.random() < 0.85:
        try:
            if content.startswith(b"PK"):
                return _in_zip(content, random)
            if content.startswith(b"\x93NUMPY"):
                return _in_array(content, random)
            if content.startswith(b"glTF"):
                return _in_glb(content, random)
            if content.startswith(b"{"):
                return json.dumps(_in_json(json.loads(content), random)).encode()
        except Exception:
            pass  # an earlier change has broken it
    return random.choice((_bytes, _bytes, _number, _number, _lines))(content, random)


def _bytes(content, random):
    # Headers come first, and decide most.
    start = int(len(content) * random.random() ** random.choice((1, 3)))
    word = random.choice(WORDS).encode()
    packed = struct.pack("<f", random.choice([*NOT_NUMBERS, 0, -1, 1e-30, 1e30]))
    noise = random.randbytes(random.choice((1, 1, 2, 8)))
    new, dropped = random.choice(
        [(noise, len(noise)), (noise, len(noise)), (packed, 4), (word, 0), (word, 1), (b"", 7), (b"", len(content))]
    )
    return content[:start] + new + content[start + dropped :]


def _number(content, random):
    if not (found := list(_NUMBER.finditer(content))):
        return _bytes(content, random)
    old = found[int(len(found) * random.random() ** random.choice((1, 6)))]
    new = str(random.choice([*NUMBERS, *NOT_NUMBERS, *WORDS[-4:]])).encode()
    return content[: old.start()] + new + content[old.end() :]


def _lines(content, random):
    lines = content.split(b"\n")
    at, other = random.randrange(len(lines)), random.choice(lines)
    lines[at : at + 1] = random.choice([[], [other], [lines[at]] * 2, [other] * 50])
    return b"\n".join(lines)


def _in_json(value, random):
    if not value or not isinstance(value, dict | list) or random.random() < 0.06:
        return random.choice(NUMBERS if isinstance(value, int | float) and random.random() < 0.7 else VALUES)
    key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
    chance = random.random()
    if chance < 0.06:
        del value[key]
    elif chance < 0.1 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = _in_json(value[key], random)
    return value


def _in_glb(content, random):
    end = 20 + struct.unpack_from("<I", content, 12)[0]
    text = json.dumps(_in_json(json.loads(content[20:end]), random)).encode()
    total = 20 + len(text) + len(content[end:])
    return struct.pack("<4sIII4s", b"glTF", 2, total, len(text), b"JSON") + text + content[end:]


def _in_zip(content, random):
    written = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(written, "w") as new:
        chosen = random.choice(old.namelist())
        for name in old.namelist():
            if name != chosen or random.random() < 0.9:
                new.writestr(zipfile.ZipInfo(name), _once(old.read(name), random) if name == chosen else old.read(name))
    return written.getvalue()


def _in_array(content, random):
    array, number = np.load(io.BytesIO(content)), float(random.choice(NUMBERS + NOT_NUMBERS))
    some = np.random.default_rng(random.getrandbits(32)).random(array.shape) < random.choice((0.001, 0.05, 0.9))
    changes = [
        lambda: np.where(some, number, array),
        lambda: array * number,
        lambda: array + number,
        lambda: array[: random.choice((0, 1, 2))],
        lambda: array[::-1],
        lambda: array[None],
        lambda: array.astype(random.choice(("f2", ">f8", "i1", "u8", "?", "U3", "S3", "m8[s]"))),
    ]
    written = io.BytesIO()
    with np.errstate(all="ignore"):
        np.save(written, random.choice(changes)())
    return written.getvalue()
