"""A valid request for any call, aimed at one studio's child. A new call needs an entry only for what is new in it."""

import importlib
import time
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from eightcount.demo.routine import teacher_motion
from eightcount.motion.files.npz import npz_bytes
from eightcount_api.catalog import field_rule, fields_of
from eightcount_api.ids import new_id
from eightcount_api.link import make_seed, public_key
from eightcount_api.v1.lessons_pb2 import LESSON_FILE_MOTION
from eightcount_api.v1.options_pb2 import Role
from eightcount_api.validation import holds_ids
from tests.services.isolation.world import PASSWORD
from tests.services.takes import import_take

# To know one of these is to have the right, so an intruder can only guess them.
PROOFS = defaultdict(
    tuple,
    {
        **dict.fromkeys(
            ("Authenticate", "SignInWithLink", "DescribeLink", "ChoosePassword", "AnswerConsent"), ("token",)
        ),
        "SignInWithPassword": ("password",),
        "SignInWithDeviceCode": ("secret",),
        "ForgotPassword": ("email",),  # its link goes only to that mailbox
        "PairRig": ("code",),
        "GetErasure": ("erasure_id",),
    },
)
_MOTION = teacher_motion().between(0, 2)
_SPECIAL = {}


def guess(name):
    return f"{new_id()}@example.org" if name == "email" else new_id()


def usual_values(studio):
    """By field name. Free text holds no mark, since it may rightly be stored for whoever sends it."""
    child_id, guardian_id, now_s = studio.cast.child.member_id, studio.cast.guardian.member_id, time.time()
    return {
        **dict.fromkeys(("member_id", "dancer_id", "child_id"), child_id),
        **dict.fromkeys(("name", "owner_name", "title", "text", "device_name", "camera", "failure"), "Words"),
        **dict.fromkeys(("email", "owner_email"), f"{new_id()}@example.org"),
        **dict.fromkeys(("password", "current_password"), PASSWORD),
        **dict.fromkeys(("takes_before", "videos_before"), datetime.now(UTC) + timedelta(days=1)),
        "studio_id": studio.id,
        "guardian_id": guardian_id,
        "guardian_ids": [guardian_id],
        "rig_id": studio.rig.rig_id,
        "lesson_id": studio.lesson.lesson_id,
        "take_id": studio.take.take_id,
        "calibration_id": studio.calibration.calibration_id,
        "export_id": studio.export.export_id,
        "tip": studio.tip.tip,
        "cameras": studio.cameras,
        "consent": {"recording": True, "training": True, "keeping_video": True},
        "plan": {"seats": 98, "rigs": 98, "storage_mb": 998},
        "timeline": {"marks": [{"clock_s": now_s - 10, "speed": 1}], "end_s": now_s - 8},
        "motion": npz_bytes(_MOTION),
        "review": '{"scores": {}, "overall": 1, "scorer_version": "another"}',
        "summary": "{}",
        "scorer_version": "another",
        "scores": {"timing": 2},
        "criterion": "timing",
        "kind": LESSON_FILE_MOTION,
        "file_name": "dance.npz",
        "public_key": public_key(make_seed()),
        "page_token": "",
        "pin": "12345",
    }


async def fields_for(call, studio):
    _load_aims()
    values = usual_values(studio)
    if call.name in _SPECIAL:
        values |= await _SPECIAL[call.name](studio)
    needed = [
        field.name
        for field in fields_of(call.request)
        if field_rule(field).required or holds_ids(field) or field.type == field.TYPE_STRING
    ]
    assert not set(needed) - set(values), f"give {call.name} a value for {set(needed) - set(values)} in {__name__}"
    return {name: value for name, value in values.items() if name in call.request.DESCRIPTOR.fields_by_name}


@cache
def _load_aims():
    """Each module in aims/ gives the values for one part of the product, with `special`."""
    for path in Path(__file__).with_name("aims").glob("*.py"):
        importlib.import_module(f"tests.services.isolation.aims.{path.stem}")


def special(*names):
    def register(make):
        _SPECIAL.update(dict.fromkeys(names, make))
        return make

    return register


@special("AddMember")
async def _student(studio):
    return {"role": Role.ROLE_STUDENT}


@special("RemoveMember", "EraseMember", "Erase", "ChangeMember", "InviteMember", "StartExport")
async def _sibling(studio):
    fields = {"name": f"Child {studio.tag}", "email": guess("email"), "guardian_ids": [studio.cast.guardian.member_id]}
    return {"member_id": (await studio.ask(studio.teacher, "AddMember", role=Role.ROLE_STUDENT, **fields)).member_id}


@special("RestoreMember")
async def _removed_sibling(studio):
    await studio.ask(studio.teacher, "RemoveMember", **(sibling := await _sibling(studio)))
    return sibling


@special("CreatePasswordReset")
async def _guardian(studio):
    return {"member_id": studio.cast.guardian.member_id}


@special("GetErasure")
async def _erasure(studio):
    return {"erasure_id": (await studio.ask(studio.owner, "EraseMember", **await _sibling(studio))).erasure_id}


@special("Export")
async def _new_folder(studio):
    """This id looks nothing up. It names a folder within the caller's own studio."""
    return {"export_id": new_id()}


@special("EraseStudio")
async def _studios_name(studio):
    return {"name": (await studio.ask(studio.owner, "GetStudio")).name}


@special("InviteOwner")
async def _unaccepted_studio(studio):
    fields = {"name": f"Studio {studio.tag}", "owner_name": "Words", "owner_email": guess("email")}
    return {"studio_id": (await studio.ask(studio.world.operator, "CreateStudio", **fields)).studio.studio_id}


@special("Authenticate")
async def _token(studio):
    return {"token": studio.guardian.token}


@special("SignInWithPassword", "ForgotPassword")
async def _address(studio):
    return {"email": f"guardian-{studio.tag}@example.org"}


@special("SignInWithLink")
async def _sign_in_link(studio):
    return {"token": (await studio.ask(studio.service, "CreateSignInLink", **await _guardian(studio))).token}


@special("DescribeLink", "ChoosePassword")
async def _invitation(studio):
    return {"token": (await studio.ask(studio.teacher, "InviteMember", **await _sibling(studio))).token}


@special("AnswerConsent")
async def _consent_request(studio):
    fields = {"member_id": studio.cast.child.member_id, "guardian_id": studio.cast.guardian.member_id}
    return {"token": (await studio.ask(studio.teacher, "RequestConsent", **fields)).token}


@special("RevokeSignIn")
async def _sign_in(studio):
    return {"sign_in_id": (await studio.world.by_link(studio.cast.child)).identity.sign_in_id}


@special("ApproveDeviceCode")
async def _device_code(studio):
    code = await studio.ask(studio.world.public, "CreateDeviceCode")
    return {"code": code.code, "secret": code.secret}


@special("SignInWithDeviceCode")
async def _approved_code(studio):
    await studio.ask(studio.guardian, "ApproveDeviceCode", code=(code := await _device_code(studio))["code"])
    return code


@special("PairRig", "RevokeRig", "RenewPairingCode")
async def _spare_rig(studio):
    added = await studio.ask(studio.teacher, "AddRig", name=f"Rig {studio.tag}")
    return {"rig_id": added.rig.rig_id, "code": added.code}


@special("RemoveTip")
async def _spare_tip(studio):
    return {"tip": (await studio.ask(studio.teacher, "AddTip", criterion="timing", text=f"Tip {studio.tag}")).tip}


@special("SubmitLesson")
async def _draft_and_teachers_take(studio):
    lesson = await studio.ask(studio.teacher, "CreateLesson", title=f"Lesson {studio.tag}")
    take = await import_take(studio.world.stack, studio.cast, studio.lesson, _MOTION, dancer=studio.cast.teacher)
    return {"lesson_id": lesson.lesson_id, "take_id": take.take_id}


@special("GetLessonWork", "FinishLesson")
async def _submitted_lesson(studio):
    await studio.ask(studio.teacher, "SubmitLesson", **(draft := await _draft_and_teachers_take(studio)))
    return draft | {"submission": 1}


@special("DeleteTake", "SaveReview", "FailTake")
async def _unreviewed_take(studio):
    return {
        "take_id": (await import_take(studio.world.stack, studio.cast, studio.lesson, _MOTION)).take_id,
        "revision": 1,
    }


@special("ReportTimeline")
async def running_take(studio):
    take = await studio.ask(studio.child, "StartTake", rig_id=studio.rig.rig_id, lesson_id=studio.lesson.lesson_id)
    return {"take_id": take.take_id, "timeline": {"marks": [{"clock_s": time.time(), "speed": 1}]}}


@special("UploadVideo", "HandIn")
async def _uploaded_homework(studio):
    take = {"take_id": (await studio.ask(studio.child, "StartHomework", lesson_id=studio.lesson.lesson_id)).take_id}
    await studio.world.stack.blobs.put((await studio.ask(studio.child, "UploadVideo", **take)).key, b"a video")
    return take


@special("SaveMotion")
async def _tracked_homework(studio):
    await studio.ask(studio.child, "HandIn", **(take := await _uploaded_homework(studio)))
    work = await studio.ask(studio.service, "GetTakeWork", **take)
    await studio.world.stack.blobs.put(work.motion_key, npz_bytes(_MOTION))
    return take


@special("DownloadVideo")
async def _kept_video(studio):
    await studio.ask(studio.service, "SaveMotion", **(take := await _tracked_homework(studio)))
    return take
