"""Studios, members, sign-ins and consent."""

from eightcount_service.runtime import Runtime
from eightcount_studio.people import plans
from eightcount_studio.people.members import Members
from eightcount_studio.people.sign_ins import SignIns
from eightcount_studio.people.studios import Studios


async def start(runtime: Runtime) -> None:
    runtime.serve("StudioService", Studios(runtime))
    runtime.serve("MemberService", Members(runtime.database))
    runtime.serve("SignInService", SignIns(runtime))
    runtime.repeat(lambda: plans.measure_storage(runtime), every_s=60)
