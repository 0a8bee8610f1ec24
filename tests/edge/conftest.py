import numpy as np
import pytest

from eightcount_edge.cameras import devices, feed, stream
from eightcount_edge.hosted import rig, screens, takes
from tests.edge import studio
from tests.edge.desk import Desk


@pytest.fixture
def impatient(monkeypatch):
    """Faults are noticed and retried sooner."""
    monkeypatch.setattr(feed, "SILENT_S", 0.6)
    monkeypatch.setattr(stream, "SILENT_S", 0.4)
    monkeypatch.setattr(feed, "RETRY_S", 0.1)


@pytest.fixture(autouse=True)
def plug_in(tmp_path, monkeypatch):
    """Lays out /dev and /sys as udev does. No test sees this computer's own cameras."""
    root = tmp_path / "root"
    monkeypatch.setattr(devices, "LINUX_ROOT", root)
    monkeypatch.setattr("sys.platform", "linux")

    def plug_in(number, model, port, serial=""):
        for index in (0, 1):
            node = f"video{number + index}"
            (root / "sys/class/video4linux" / node).mkdir(parents=True, exist_ok=True)
            (root / "sys/class/video4linux" / node / "name").write_text(f"{model}: {model}\n")
            for link in (
                f"by-id/usb-{model.replace(' ', '_')}{serial}",
                f"by-path/pci-0000:00:14.0-usb-0:{port}:1.0",
                f"by-path/pci-0000:00:14.0-usbv2-0:{port}:1.0",
            ):
                path = root / f"dev/v4l/{link}-video-index{index}"
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                path.symlink_to(f"../../{node}")

    return plug_in


@pytest.fixture(scope="session")
def walk_films(tmp_path_factory):
    return studio.film(tmp_path_factory.mktemp("walk"), studio.walking(np.arange(studio.WALK_S * 30) / 30))


@pytest.fixture(scope="session")
def class_films(tmp_path_factory):
    """A dancer who holds up a hand, and a bystander who does not."""
    return studio.film(tmp_path_factory.mktemp("class"), studio.hand_up(-0.7), studio.hands_down(0.8))


@pytest.fixture
async def desk(stack, tmp_path, monkeypatch):
    """Chunks, leases and the time between healths are short."""
    monkeypatch.setattr(takes, "CHUNK_S", 0.4)
    monkeypatch.setattr(screens, "LEASE_S", 2)
    monkeypatch.setattr(rig, "HEALTH_EVERY_S", 0.1)
    async with Desk(stack, tmp_path / "state") as made:
        yield made
