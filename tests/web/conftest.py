import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from eightcount_cli.local.home import Home
from eightcount_service.ports import free_ports
from tests.report.conftest import browser
from tests.servers import wait_until
from tests.services.video.conftest import films
from tests.test_up import EIGHTCOUNT, next_link, running_up, signed_in
from tests.web.steps import NO_WEBGL, PHONE

__all__ = ["browser", "films"]


@dataclass(frozen=True)
class Demo:
    url: str
    folder: Path
    dancer_link: str
    owner: httpx.Client

    def operator_link(self):
        return subprocess.check_output([*EIGHTCOUNT, "operator", "link", "--data", self.folder], text=True).split()[-1]


@pytest.fixture(scope="session")
def demo_folder(tmp_path_factory):
    """Of a demo that was made and stopped. Making it takes as long again as starting it."""
    folder = tmp_path_factory.mktemp("demo")
    with running_up(folder, "--demo") as up:
        next_link(up)
        owner = signed_in(*next_link(up))
        wait_until(lambda: owner.get("/api/rigs").json()["rigs"][0]["online"], "the rig")
    return folder


@pytest.fixture(scope="module")
def demo(demo_folder, tmp_path_factory):
    folder = shutil.copytree(demo_folder, tmp_path_factory.mktemp("up"), dirs_exist_ok=True)
    # The port that NATS had may have been taken since.
    home = Home(folder)
    home.keep(home.lasting().model_copy(update={"nats_port": free_ports(1)[0]}))
    with running_up(folder, "--demo") as up:
        (url, dancer_token), owner = next_link(up), next_link(up)
        yield Demo(url, folder, f"{url}/#sign-in={dancer_token}", signed_in(*owner))


@pytest.fixture
def visit(browser, demo):
    """Opens a link on a new device. A script error, a CSP violation or a request to another host fails the test."""
    contexts, problems = [], []

    def on_request(request):
        if not request.url.removeprefix("blob:").startswith(f"{demo.url}/"):
            problems.append(request.url)

    def on_console(message):
        # Chromium logs each refusal, such as a wrong PIN's, and the software renderer remarks on its own speed.
        refused = "status of 4" in message.text and message.location["url"].split("/")[3] in ("api", "auth")
        if not refused and "GL Driver Message" not in message.text and "INTERNET_DISCONNECTED" not in message.text:
            problems.append(message.text)

    def visit(link, *, init_script=NO_WEBGL, viewport=PHONE, using=browser, **options):
        contexts.append(using.new_context(viewport=viewport, **{"reduced_motion": "reduce"} | options))
        page = contexts[-1].new_page()
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("pageerror", lambda error: problems.append(error))
        page.add_init_script(init_script)
        page.goto(link)
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.get_by_role("heading", name="Opening your link")).to_have_count(0)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert problems == []
