from tests.services.isolation.requests import special


@special("ReplayParked", "ReplayAllParked")
async def _everything(studio):
    return {"subject": "", "all": True}
