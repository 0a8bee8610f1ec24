import pytest
from playwright.sync_api import expect

from eightcount.demo.tune import recorded_music
from eightcount.music.audio import wav_bytes
from tests.web.accessibility import check_accessible
from tests.web.lesson_steps import await_editor, publish, upload_lesson
from tests.web.steps import LAPTOP, PHONE, arrive, check_fit, press, submit, told


@pytest.fixture
def page(visit, demo):
    page = visit(f"{demo.url}/", viewport=LAPTOP)
    page.context.set_extra_http_headers({"authorization": demo.owner.headers["authorization"]})
    page.reload()
    return page


def keys(page, *pressed):
    for key in pressed:
        page.keyboard.press(key)


def test_a_teacher_makes_marks_and_publishes_a_lesson_by_keyboard_and_then_changes_it(page, demo, films):
    page.goto(f"{demo.url}/#/edit")
    arrive(page, "New lesson")
    press(page, "Make the lesson")
    told(page, "Choose a video")
    check_accessible(page)
    upload_lesson(page, "Chorus", films / "teacher.mp4")
    told(page, "students cannot see it yet")
    wave, tempo = page.get_by_role("slider"), page.get_by_label("Tempo (bpm)")
    bpm = float(tempo.input_value())

    wave.focus()
    keys(page, "Home", "ArrowRight", "1")
    expect(wave).to_have_attribute("aria-valuetext", "Count 1")
    keys(page, "n", *"<b>Verse", "Enter")
    told(page, "Counts 1\N{EN DASH}8 · Section")
    keys(page, "ArrowRight", "ArrowRight", "c", *"Snap", "Enter")
    told(page, "Count 3 · Cue")
    keys(page, "ArrowRight", "ArrowRight", "Shift+ArrowRight", "f")
    told(page, "Counts 5\N{EN DASH}6 · Not scored")
    press(page, "Double")
    told(page, "Counts 9\N{EN DASH}12 · Not scored")
    keys(page, "z")
    told(page, "Counts 5\N{EN DASH}6 · Not scored")
    assert float(tempo.input_value()) == pytest.approx(bpm, abs=0.5)

    wave.focus()
    keys(page, "Home", " ")
    page.wait_for_function("() => document.querySelector('video').currentTime > 1")
    press(page, "Pause")
    check_accessible(page)
    lesson_id = publish(page)
    first = demo.owner.get(f"/api/lessons/{lesson_id}").json()
    assert first["markings"] == {
        "sections": [{"name": "<b>Verse", "counts": {"first_count": 1, "last_count": 8}}],
        "cues": [{"count": 3, "text": "Snap"}],
        "freestyle": [{"first_count": 5, "last_count": 6}],
    }

    page.set_viewport_size(PHONE)
    page.get_by_role("button", name="Snap Count 3").click()
    press(page, "Start here")
    told(page, "students have version 1")
    press(page, "End here")
    told(page, "too little of the dance")
    publish(page, version=2)
    second = demo.owner.get(f"/api/lessons/{lesson_id}").json()
    assert second["start_s"] == pytest.approx(first["counts"]["beats_s"][first["counts"]["first_count"] + 2], abs=0.1)
    submit(page, "Rename", {"Title": "Last term"})
    press(page, "Move to the archive")
    told(page, "is in the archive")
    press(page, "Bring it back")
    arrive(page, "Last term")
    check_accessible(page)


def test_a_teacher_records_a_lesson_on_a_rig_with_music_from_the_page(page, demo):
    page.goto(f"{demo.url}/#/edit")
    press(page, "Record on a rig")
    tune = {"name": "Tune.wav", "mimeType": "audio/wav", "buffer": wav_bytes(recorded_music(0, 5))}
    page.get_by_label("Music", exact=True).set_input_files(tune)
    told(page, "Tune.wav")
    expect(page.get_by_text("Ready.")).to_be_visible(timeout=20_000)
    check_fit(page)
    check_accessible(page)
    press(page, "Start recording")
    await_editor(page)
    lesson = demo.owner.get(f"/api/lessons/{publish(page)}").json()
    assert (lesson["title"], lesson["has_music"]) == ("Tune", True)
    assert (lesson["start_s"], lesson["end_s"]) == pytest.approx((0, 5), abs=0.5)
