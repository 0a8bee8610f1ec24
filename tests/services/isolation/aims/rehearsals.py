from eightcount_api.v1 import rehearsals_pb2 as pb
from tests.services.isolation.requests import special
from tests.services.rehearsals.troupe import EVERYTHING, Troupe, danced


def troupe_of(studio):
    return Troupe(studio.world.stack, studio.cast)


@special("CreateRehearsal")
async def _separate_takes(studio):
    return {"source": pb.REHEARSAL_SOURCE_TAKES, "take_ids": [studio.take.take_id], "leader_id": ""}


@special("UploadRehearsalFile", "SubmitRehearsal")
async def _uploaded(studio):
    troupe = troupe_of(studio)
    rehearsal = await troupe.ask("CreateRehearsal", source=pb.REHEARSAL_SOURCE_VIDEO, title=studio.tag)
    await troupe.stack.blobs.put((await troupe.about(rehearsal, "UploadRehearsalFile", number=1)).key, b"a video")
    return {"rehearsal_id": rehearsal.rehearsal_id, "number": 1, "file_names": ["Words"]}


@special("FinishTracking", "GetRehearsalPlace")
async def _submitted(studio):
    return {"rehearsal_id": (await troupe_of(studio).submit(pb.REHEARSAL_SOURCE_VIDEO, {"": b"a video"})).rehearsal_id}


@special("MatchRehearsal")
async def _tracked(studio):
    troupe = troupe_of(studio)
    rehearsal = await troupe.filmed([danced(0), danced(1)])
    matches = [{"track": number, "dancer_id": each.member_id} for number, each in enumerate(troupe.pair, start=1)]
    return {"rehearsal_id": rehearsal.rehearsal_id, "matches": matches, "leader_id": studio.cast.child.member_id}


@special("GetRehearsal", "GetRehearsalWork", "ChangeRehearsal", "DeleteRehearsal", "DownloadRehearsalVideo")
@special("RateRehearsal", "GetRehearsalRatings", "GetSynchrony", "GetGroupReplay", "DownloadClip", "GetClipWork")
async def ready_rehearsal(studio):
    """Of the child and a member of no family here, with no lesson."""
    troupe, partner = troupe_of(studio), studio.cast.teacher
    await troupe.ask("SetConsent", partner, member_id=partner.member_id, consent=EVERYTHING)
    rehearsal = await troupe.with_video([studio.cast.child, partner], has_sound=False)
    ratings = [{"first_count": 1, "rating": 5}]
    await troupe.about(rehearsal, "RateRehearsal", ratings=ratings)
    clip = {"first_count": 1, "last_count": 1, "avatars": True}
    return {"rehearsal_id": rehearsal.rehearsal_id, "leader_id": studio.cast.child.member_id, "ratings": ratings} | clip
