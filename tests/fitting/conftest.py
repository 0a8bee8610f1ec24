import pytest

from benchmarks.simulated_teacher import students_of
from tests.fitting.lesson import LESSON


@pytest.fixture(scope="session")
def students():
    """Twenty synthetic students with three takes each of the demo's routine."""
    return students_of([LESSON], dancers=20, takes_each=3)
