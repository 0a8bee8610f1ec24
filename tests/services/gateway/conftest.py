import pytest
import pytest_asyncio

from eightcount_gateway.live import feed, watch
from tests.services.gateway.world import new_world
from tests.services.stack import Stack


@pytest.fixture(autouse=True)
def quick_checks(monkeypatch):
    monkeypatch.setattr(feed, "RECHECK_S", 0.3)
    monkeypatch.setattr(watch, "RENEW_S", 0.2)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_stack(tmp_path_factory):
    async with Stack(tmp_path_factory.mktemp("gateway") / "stack") as stack:
        await stack.start("studio", "gateway")
        yield stack


@pytest_asyncio.fixture(loop_scope="module")
async def world(shared_stack):
    """A studio of the test's own, on services that its module shares."""
    async with new_world(shared_stack) as made:
        yield made
