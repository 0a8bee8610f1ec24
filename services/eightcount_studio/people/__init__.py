"""Studios, members, sign-ins and consent."""

from eightcount_service.runtime import Runtime
from eightcount_studio.people.devices import Devices
from eightcount_studio.people.invitations import Invitations
from eightcount_studio.people.members import Members
from eightcount_studio.people.plans import measure_storage
from eightcount_studio.people.sign_ins import SignIns
from eightcount_studio.people.studios import Studios
from eightcount_studio.people.sweeping import sweep


async def start(runtime: Runtime) -> None:
    runtime.serve("StudioService", Studios(runtime))
    runtime.serve("MemberService", Members(runtime.database))
    runtime.serve("SignInService", SignIns(runtime))
    runtime.serve("LinkService", Invitations(runtime))
    runtime.serve("DeviceService", Devices(runtime))
    runtime.repeat(lambda: measure_storage(runtime), every_s=60)
    runtime.repeat(lambda: sweep(runtime), every_s=300)
    if smtp_url := runtime.settings.smtp_url:
        from eightcount_studio.people.mail import Postbox

        runtime.repeat(Postbox(runtime, smtp_url.get_secret_value()).send_due, every_s=1)
