"""Why something was not scored, and what to bear in mind about the rest."""

from collections.abc import Iterator

from eightcount.scoring.tolerances import MAX_VIEW_GAP_DEG
from eightcount.together.groups.company import Company
from eightcount.together.groups.inputs import Options
from eightcount.together.groups.lineup import Lineup

TOO_FEW = "Fewer than two dancers were seen. Film the whole group, or give a recording of each dancer."
TOO_SHORT = "Too little was recorded of the dancers on the same counts. Record eight or more, and check any offset."
NOT_TOGETHER = "Fewer than two dancers were in view on the same counts."
NOT_DANCING = "Nobody is dancing here."
MEANT_TO_DIFFER = "The dancers are meant to differ here."

UNSEEN = "They were hardly in view."
ALONE = "They were not seen dancing with anyone else."
BYSTANDER = "They were not seen dancing the group's steps, so they are left out."


def notes_on(company: Company, lineup: Lineup, options: Options) -> Iterator[str]:
    if options.leader is not None and company.leader is None:
        yield "The leader was hardly in view, so timing is against the middle of the group."
    if not lineup.same_dance.any():
        yield "These look like different dances, so there is no timing, and the similarity is lowered."
    for column, index in enumerate(company.members):
        name, placed = company.dancers[index].name, company.placed[index]
        if lineup.same_dance.any() and not lineup.same_dance[column]:
            yield f"{name} seems to dance a different dance, so has no timing, and lowers the similarity."
        if lineup.same_dance[column] and placed.aligned_by == "motion":
            yield (
                f"With no music in common, {name} was lined up by movement. "
                "Their timing shows only how they drifted around their own average."
            )
        if placed.speed != 1:
            yield f"{name} practised at {placed.speed:g} times the speed, and was compared at that speed."
        if lineup.mirrored[column]:
            yield f"{name} danced the mirror image, which costs nothing. Left and right are each dancer's own."
        if placed.motion.filming and placed.motion.filming.is_far:
            yield f"{name} was too far away to track closely, which may lower the similarity. Film from nearer."
    if any(motion.filming and motion.filming.is_dark for motion in company.motions):
        yield "There was too little light to track closely, which may lower the similarity. Turn on more lights."
    if lineup.view_gap_deg > MAX_VIEW_GAP_DEG:
        yield "Some dancers were filmed from very different sides, which lowers the similarity."
