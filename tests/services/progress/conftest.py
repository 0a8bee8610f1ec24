import pytest

from eightcount_progress import service
from tests.services.progress.scene import Scene


@pytest.fixture(autouse=True)
def quick_sweeps(monkeypatch):
    monkeypatch.setattr(service, "SWEEP_S", 0.1)


@pytest.fixture
async def scene(stack):
    return await Scene.made(stack)


@pytest.fixture
async def either_scene(either_stack):
    return await Scene.made(either_stack)
