import gc

import pytest
from hypothesis import settings

from benchmarks import DATA
from tests.servers import PostgresServer, S3Server
from tests.services.stack import Stack

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # As in a service. A full collection of all that the tests import would stall the services in this process.
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session")
def data():
    """The folder of real footage, motion and music, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the real test data is absent; set EIGHTCOUNT_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def postgres():
    server = PostgresServer()
    server.start()
    yield server
    server.remove()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    server = S3Server(tmp_path_factory.mktemp("s3"))
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.environment.items():
            patch.setenv(name, value)
        yield server
    server.kill()


@pytest.fixture
async def stack(tmp_path):
    """NATS is running, and no service yet. They will use SQLite and a folder."""
    async with Stack(tmp_path / "stack") as made:
        yield made


@pytest.fixture(params=["local", "hosted"])
def storage(request):
    """Settings for SQLite and a folder, then for Postgres and S3."""
    if request.param == "local":
        return {}
    database_url = request.getfixturevalue("postgres").new_database()
    return {"database_url": database_url, "blob_url": request.getfixturevalue("s3").new_url()}


@pytest.fixture
async def either_stack(tmp_path, storage):
    async with Stack(tmp_path / "stack", **storage) as made:
        yield made
