import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from eightcount.demo.routine import teacher_motion
from eightcount.report.page import render_report

expect.set_options(timeout=30_000)

# Only WebGL goes through the emulated GPU. Drawing whole pages with it would double the browser's work.
SOFTWARE_RENDERING = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-gpu-compositing"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=SOFTWARE_RENDERING)


@pytest.fixture
def open_report(browser, tmp_path):
    """Opens a report from a file. Any request, console message or uncaught error then fails the test."""
    context = browser.new_context(offline=True, reduced_motion="reduce")
    path = tmp_path / "report.html"
    problems = []

    def on_request(request):
        if request.url != path.as_uri() and not request.url.startswith(("data:", "blob:")):
            problems.append(request.url)

    def on_console(message):
        if "GL Driver Message" not in message.text:  # the software renderer's remarks on its own speed
            problems.append(message.text)

    def open_report(review, *, teacher=None, student=None, music=None, name="take.mp4", width=900, init_script=""):
        teacher, student = teacher or teacher_motion(), student or teacher_motion()
        html = render_report(review, teacher, student, music=music, teacher_name=name, student_name=name)
        path.write_text(html, encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 640})
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("pageerror", lambda error: problems.append(error))
        if init_script:
            page.add_init_script(init_script)
        page.goto(path.as_uri())
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.locator("[aria-busy=true]")).to_have_count(0)
        return page

    yield open_report
    context.close()
    assert problems == []
