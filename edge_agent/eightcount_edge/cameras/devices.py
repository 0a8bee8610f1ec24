"""The cameras plugged into this computer, by an identity that does not depend on the order they were found in."""

import sys
from dataclasses import dataclass
from pathlib import Path

import av
import cv2

from eightcount_edge.cameras.source import stable_name

LINUX_ROOT = Path("/")


@dataclass(frozen=True, slots=True)
class Device:
    model: str
    identities: tuple[str, ...]  # the most lasting first
    address: str  # what opens it today

    @property
    def names(self) -> list[str]:
        return [stable_name(self.model, identity) for identity in self.identities]

    @property
    def name(self) -> str:
        return self.names[0]


def list_devices() -> list[Device]:
    devices = {"win32": _windows_devices, "darwin": _macos_devices}.get(sys.platform, _linux_devices)()
    return sorted(devices, key=lambda device: device.name)


def _linux_devices() -> list[Device]:
    """udev links a camera by its serial number and by its port. Twins without serial numbers share the first."""
    by_serial, by_port = _udev_links("by-id"), _udev_links("by-path")
    models = {node: model for node in by_port if (model := _linux_model(node))}
    twins = {model for node, model in models.items() if node not in by_serial}
    return [
        Device(model, (by_port[node],) if model in twins else (by_serial[node], by_port[node]), str(node))
        for node, model in models.items()
    ]


def _udev_links(kind: str) -> dict[Path, str]:
    # A webcam's index 1 carries metadata. Newer udev adds a second link, `usbv2`, which sorts later and must lose.
    links = sorted((LINUX_ROOT / "dev/v4l" / kind).glob("*usb*-video-index0"), reverse=True)
    return {link.resolve(): link.name for link in links}


def _linux_model(node: Path) -> str | None:
    try:
        # The driver repeats the model after a colon, cut to 31 characters.
        return (LINUX_ROOT / "sys/class/video4linux" / node.name / "name").read_text().split(":")[0].strip()
    except FileNotFoundError:  # unplugged a moment ago
        return None


def _windows_devices() -> list[Device]:
    """DirectShow's name for a camera is its device path, which holds its serial number or else its port."""
    return [
        Device(found.description, (found.name,), f"video={found.name}")
        for found in av.enumerate_input_devices("dshow")
        if "video" in found.media_types
    ]


def _macos_devices() -> list[Device]:
    """FFmpeg tells two cameras of one model apart only by their order, so macOS goes through OpenCV."""
    from cv2_enumerate_cameras import enumerate_cameras  # type: ignore[import-not-found, unused-ignore]

    return [Device(found.name, (found.path,), str(found.index)) for found in enumerate_cameras(cv2.CAP_AVFOUNDATION)]
