"""A blob that is written late may bring back folders that an erasure has been through, and their names are ids."""

from eightcount_api.errors import NotFoundError
from eightcount_service.blobs import member_folder, studio_folder
from eightcount_service.runtime import Runtime


async def delete_if_erased(runtime: Runtime, studio_id: str, member_id: str = "") -> None:
    """The studio's folder, or the member's. An erasure that has yet to reach this service will see to them itself."""
    for erased_id in dict.fromkeys(("", member_id)):
        try:
            async with runtime.database.writing(studio_id, erased_id):
                pass
        except NotFoundError:
            folder = member_folder(studio_id, erased_id) if erased_id else studio_folder(studio_id)
            await runtime.blobs.delete_folder(folder)
            return
