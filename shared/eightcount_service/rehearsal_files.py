"""Where a rehearsal's blobs lie. They show several people, so they are in no member's folder."""

from dataclasses import dataclass

from eightcount_service.blobs import studio_folder


def waiting_folder(studio_id: str) -> str:
    """What it holds may show people who never consented, so it is neither backed up nor exported."""
    return f"{studio_folder(studio_id)}/waiting"


def kept_folder(studio_id: str) -> str:
    return f"{studio_folder(studio_id)}/rehearsals"


@dataclass(frozen=True, slots=True)
class Film:
    folder: str

    @property
    def video(self) -> str:
        """A silent MP4."""
        return f"{self.folder}/video.mp4"

    @property
    def sound(self) -> str:
        return f"{self.folder}/sound.mp3"


@dataclass(frozen=True, slots=True)
class RehearsalFiles:
    studio_id: str
    rehearsal_id: str

    @property
    def waiting(self) -> str:
        """The folder of all that goes when the tracks are matched."""
        return f"{waiting_folder(self.studio_id)}/{self.rehearsal_id}"

    @property
    def uploads(self) -> str:
        return f"{self.waiting}/uploads"

    def upload(self, number: int) -> str:
        return f"{self.uploads}/{number}"

    @property
    def submission(self) -> str:
        """The SubmitRehearsalRequest. It is no row, since a file may be named after someone."""
        return f"{self.uploads}/submission.binpb"

    @property
    def tracks(self) -> str:
        """RehearsalTracks"""
        return f"{self.waiting}/tracks.binpb"

    def track(self, number: int) -> str:
        return f"{self.waiting}/{number}.npz"

    def descriptors(self, number: int) -> str:
        """Of that track, where it came from a video."""
        return f"{self.waiting}/{number}.descriptors.npz"

    @property
    def waiting_film(self) -> Film:
        return Film(self.waiting)

    @property
    def kept_film(self) -> Film:
        return Film(f"{kept_folder(self.studio_id)}/{self.rehearsal_id}")
