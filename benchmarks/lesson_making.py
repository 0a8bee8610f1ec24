"""How long a video takes to become a lesson, through REST on a real `eightcount up`.

By default: real footage of 33 s as it is, and enlarged to what a phone records, 1080p stored sideways.
"""

import argparse
import re
import time
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import httpx
import numpy as np

from benchmarks import DATA
from benchmarks.load.system import System, running

_POLL_S = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path)
    videos = parser.parse_args().videos
    with TemporaryDirectory() as folder:
        real = DATA / "video/pair-feels-real/a.mp4"
        videos = videos or [real, _as_from_a_phone(real, Path(folder, "1080p.mov"))]
        with running(Path(folder, "up"), "--demo") as system, as_owner(system) as client:
            for video in videos:
                _measure(system, client, video)


def as_owner(system: System) -> httpx.Client:
    """Once the demo's own lessons are made. Its first link is a dancer's."""
    tokens = (found[1] for line in system.process.stdout if (found := re.search(r"#sign-in=(\S+)", line)))
    _, token = next(tokens), next(tokens)
    system.wait_until_quiet()
    signed_in = httpx.post(f"{system.url}/auth/link", json={"token": token}, trust_env=False).json()
    headers = {"authorization": f"Bearer {signed_in['token']}"}
    hooks = {"response": [httpx.Response.raise_for_status]}
    return httpx.Client(base_url=f"{system.url}/api/", headers=headers, timeout=60, trust_env=False, event_hooks=hooks)


def _measure(system: System, client: httpx.Client, video: Path) -> None:
    cpu_s, began_s, steps_s = system.cpu_s(), time.monotonic(), defaultdict[str, float](float)
    path = f"lessons/{client.post('lessons', json={'title': video.name}).json()['lesson_id']}"
    client.put(f"{path}/files/video", content=video.read_bytes())
    lesson = client.post(f"{path}/submit", json={"draft": True}).json()
    while lesson["preparing"]:
        asked_s, step = time.monotonic(), lesson["preparation"]["step"]
        time.sleep(_POLL_S)
        if (lesson := client.get(path).json())["needs_person"]:
            lesson = client.post(f"{path}/person", json={"person": len(lesson["people"]) // 2}).json()
        steps_s[step] += time.monotonic() - asked_s
    if lesson["failure"]:
        raise SystemExit(lesson["failure"])
    draft = client.get(f"{path}/draft").json()
    client.post(f"{path}/publish", json={})
    playable = client.get(f"{path}/video", params={"viewpoint": "front", "draft": True}).content
    made_s, cpu_s = time.monotonic(), system.cpu_s() - cpu_s
    client.patch(f"{path}/draft", json={"kept": draft["kept"] | {"start_s": 4}})
    client.post(f"{path}/publish", json={})
    print(f"{video.name}: {draft['recorded']['end_s']:.1f} s long, {video.stat().st_size / 1e6:.1f} MB")
    print(
        f"  published in {made_s - began_s:.1f} s, with {cpu_s.total():.1f} CPU-s ({cpu_s['video']:.1f} in the worker)"
    )
    print("  " + ", ".join(f"{step} {seconds:.1f} s" for step, seconds in steps_s.items()))
    print(f"  playable video {len(playable) / 1e6:.1f} MB; a trimmed version in {time.monotonic() - made_s:.2f} s")


def _as_from_a_phone(source: Path, target: Path) -> Path:
    with av.open(source) as old, av.open(target, "w") as new:
        video = new.add_stream("libx264", rate=30, options={"preset": "superfast", "g": "30", "b": "12M"})
        video.width, video.height = 1920, 1080
        video.set_display_rotation(-90)
        sound = new.add_stream_from_template(old.streams.audio[0])
        for packet in old.demux(video=0, audio=0):
            if packet.stream.type == "video":
                for frame in packet.decode():
                    sideways = av.VideoFrame.from_ndarray(np.rot90(frame.to_ndarray(format="rgb24")).copy(), "rgb24")
                    new.mux(video.encode(sideways.reformat(1920, 1080, "yuv420p")))
            elif packet.dts is not None:
                packet.stream = sound
                new.mux(packet)
        new.mux(video.encode(None))
    return target


if __name__ == "__main__":
    main()
