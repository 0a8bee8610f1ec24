import pytest
from google.protobuf.empty_pb2 import Empty

from eightcount_api.errors import InvalidError, NotFoundError, NotNowError
from eightcount_api.v1.avatars_pb2 import AvatarRequest, UseAvatarRequest
from eightcount_api.v1.avatars_pb2_grpc import AvatarServiceStub
from eightcount_service.blobs import studio_folder
from tests.avatar.models import glb, mannequin
from tests.services.cast import new_studio


async def test_an_avatar_is_checked_replaced_and_removed_and_leaves_no_file(either_stack):
    stack = either_stack
    await stack.start("studio")
    cast, other = await new_studio(stack), await new_studio(stack)
    teacher, child, stranger = (stack.stub(AvatarServiceStub, who) for who in (cast.teacher, cast.child, other.owner))

    async def use(content, name):
        await stack.blobs.put((await teacher.UploadAvatar(Empty())).key, content)
        return await teacher.UseAvatar(UseAvatarRequest(file_name=name))

    with pytest.raises(NotNowError, match="Upload it"):
        await teacher.UseAvatar(UseAvatarRequest(file_name="none.glb"))
    first, model = await use(glb(*mannequin()), "first.glb"), glb(*mannequin("vroid"))
    second = await use(model, "second.glb")
    with pytest.raises(InvalidError, match=r"dancer\.fbx: it is not a glTF model\. Export"):
        await use(b"FBX", "dancer.fbx")
    assert await child.GetAvatar(Empty()) == second
    assert await stack.blobs.get((await child.DownloadAvatar(AvatarRequest(avatar_id=second.avatar_id))).key) == model
    assert not (await stranger.GetAvatar(Empty())).avatar_id
    for who, avatar in ((child, first), (stranger, second)):
        with pytest.raises(NotFoundError):
            await who.DownloadAvatar(AvatarRequest(avatar_id=avatar.avatar_id))
    await teacher.RemoveAvatar(Empty())
    assert not (await child.GetAvatar(Empty())).avatar_id
    assert await stack.blobs.sizes(studio_folder(cast.studio_id)) == {}
