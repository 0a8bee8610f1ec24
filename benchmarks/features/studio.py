"""What a teacher and a dancer do through REST, each to its end."""

import time
from pathlib import Path

import httpx

_POLL_S = 0.05
PATIENCE_S = 600


class Studio:
    """Each step leaves the path of what it made."""

    def __init__(self, client: httpx.Client) -> None:
        self.client = client
        self.token = client.headers["authorization"].split()[1]
        self.lesson = self.take = self.rehearsal = ""

    def sign_in_again(self) -> str:
        """The token of another device."""
        codes = self.client.base_url.join("/auth/device-codes")
        shown = self.client.post(codes).json()
        self.client.post("device-codes/approval", json={"code": shown["code"]})
        return self.client.post(f"{codes}/sign-in", json={"secret": shown["secret"]}).json()["token"]

    def make_lesson(self, **files: Path) -> None:
        self.lesson = f"lessons/{self.client.post('lessons', json={'title': 'Lesson'}).json()['lesson_id']}"
        for kind, file in files.items():
            self.client.put(f"{self.lesson}/files/{kind}", params={"file_name": file.name}, content=file.read_bytes())
        self.client.post(f"{self.lesson}/submit", json={})
        self.wait(self.lesson, "ready")

    def hand_in(self, video: Path) -> None:
        self.take = f"takes/{self.client.post('homework', json={'lesson_id': id_of(self.lesson)}).json()['take_id']}"
        self.client.put(f"{self.take}/video", content=video.read_bytes())
        self.client.post(f"{self.take}/hand-in")
        self.wait(self.take, "reviewed")

    def rehearse(self, files: list[Path], **about: object) -> None:
        made = self.client.post("rehearsals", json={"source": "files", **about}).json()
        self.rehearsal = f"rehearsals/{made['rehearsal_id']}"
        for number, file in enumerate(files, start=1):
            self.client.put(f"{self.rehearsal}/files/{number}", content=file.read_bytes())
        self.client.post(f"{self.rehearsal}/submit", json={"file_names": [file.name for file in files]})
        adult = {"name": "Dancer", "role": "student", "minor": False}
        matches = [
            {"track": track["number"], "dancer_id": self.client.post("members", json=adult).json()["member_id"]}
            for track in self.wait(self.rehearsal, "matching")["tracks"]
        ]
        self.client.post(f"{self.rehearsal}/match", json={"matches": matches})

    def wait(self, path: str, state: str) -> dict:
        began_s = time.monotonic()
        while (found := self.client.get(path).json())["state"] != state:
            if found["failure"] or time.monotonic() - began_s > PATIENCE_S:
                raise SystemExit(f"{path} is {found['state']}. {found['failure']}")
            # Asking costs CPU too.
            time.sleep(max(_POLL_S, (time.monotonic() - began_s) / 50))
        return found


def id_of(path: str) -> str:
    return path.partition("/")[2]
