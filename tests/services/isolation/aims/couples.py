from eightcount.demo.salsa import salsa_couple
from eightcount_api.v1 import couples_pb2 as pb
from tests.services.isolation.aims.rehearsals import troupe_of
from tests.services.isolation.requests import special
from tests.services.rehearsals.troupe import EVERYTHING


@special("ListCouples", "GetCoupleReview", "GetCoupleReplay", "LabelCouple")
@special("GetCoupleLevels", "TrainCoupleLevels", "DeleteCoupleLevels")
async def _labelled_couple(studio):
    """The child leads a member of no family here."""
    troupe, child, partner = troupe_of(studio), studio.cast.child, studio.cast.teacher
    await troupe.ask("SetConsent", partner, member_id=partner.member_id, consent=EVERYTHING)
    await troupe.ask("SetConsent", studio.cast.guardian, member_id=child.member_id, consent=EVERYTHING)
    rehearsal = await troupe.filmed(salsa_couple(bpm=110, eights=1)[:2])
    await troupe.match(rehearsal, [child, partner], leader_id=child.member_id)
    label = {"sequence": pb.COUPLE_SEQUENCE_BASICS, "level": pb.COUPLE_LEVEL_BEGINNER}
    await troupe.about(rehearsal, "LabelCouple", **label)
    return {"rehearsal_id": rehearsal.rehearsal_id} | label
