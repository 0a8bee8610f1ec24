import json

import pytest

from eightcount_cli.main import main


@pytest.fixture
def eightcount(capsys):
    """Runs a command line, and gives its exit status, standard output and standard error."""

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def score(eightcount):
    def run(*arguments):
        status, output, _ = eightcount("score", *arguments, "--json", "-")
        assert status == 0
        return json.loads(output)

    return run
