import pytest
from hypothesis import settings

from benchmarks import DATA

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real footage, motion and music, which is not part of the repository."""
    if not DATA.is_dir():
        pytest.skip("the real test data is absent; set EIGHTCOUNT_DATA to its folder")
    return DATA
