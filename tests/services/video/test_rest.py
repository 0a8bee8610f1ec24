import httpx

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from tests.services.cast import new_studio, sign_in
from tests.services.stack import eventually


async def test_a_lesson_is_made_and_homework_handed_in_as_the_docs_show(stack, films):
    await stack.start("studio", "progress", "video", "gateway")
    cast = await new_studio(stack)
    headers = {"Authorization": f"Bearer {(await sign_in(stack, cast.teacher)).token}"}
    async with httpx.AsyncClient(base_url=f"{stack.settings.public_url}/api/", headers=headers, timeout=30) as client:

        async def api(method, path, **options):
            return (await client.request(method, path, **options)).raise_for_status()

        async def reaches(path, state):
            return (await api("GET", path)).json()["state"] == state

        lesson_id = (await api("POST", "lessons", json={"title": "Chorus"})).json()["lesson_id"]
        lesson, motion = f"lessons/{lesson_id}", npz_bytes(teacher_motion())
        await api("PUT", f"{lesson}/files/motion?file_name=chorus.npz", content=motion)
        await api("POST", f"{lesson}/submit", json={"bpm": 120})
        await eventually(lambda: reaches(lesson, "ready"))
        assert (await api("GET", f"{lesson}/motion?version=1")).content == motion

        started = await api("POST", "homework", json={"lesson_id": lesson_id, "dancer_id": cast.child.member_id})
        take = f"takes/{started.json()['take_id']}"
        await api("PUT", f"{take}/video", content=(films / "empty room.mp4").read_bytes())
        await api("POST", f"{take}/hand-in")
        await eventually(lambda: reaches(take, "recorded"))

        await api("PATCH", lesson, json={"archived": True})
        assert [each["title"] for each in (await api("GET", "lessons?archived=true")).json()["lessons"]] == ["Chorus"]
