"""Reads a glTF 2.0 model (.glb, .vrm, or a .gltf that holds its own data), and refuses what the app cannot draw."""

import base64
import struct
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, NonNegativeInt
from pydantic.alias_generators import to_camel

from eightcount.errors import BadInputError

MAX_BYTES = 20 * 10**6
# A headset draws several figures, for two eyes.
MAX_TRIANGLES, MAX_PARTS, MAX_NODES = 70_000, 16, 1000
_MAX_JSON_BYTES_OF_GLB = 4 * 10**6
# Counted before parsing, which takes a kilobyte for each `{}`.
_MAX_OBJECTS, _MAX_VALUES = 100_000, 600_000
_COMPRESSIONS = {"draco": "Draco", "meshopt": "Meshopt", "basisu": "KTX2"}
_LOADABLE = (
    "KHR_materials_",
    "KHR_texture_transform",
    "KHR_mesh_quantization",
    "KHR_lights_",
    "EXT_texture_webp",
    "VRM",
)
_COMPONENT_BYTES = {5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4}
_COMPONENTS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT2": 4, "MAT3": 9, "MAT4": 16}
_TRIANGLE_LIST = 4
_GLB_HEADER, _CHUNK_HEADER = struct.Struct("<4sII"), struct.Struct("<I4s")

Index = NonNegativeInt


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)


class Node(_Part):
    name: str = ""
    children: list[Index] = []
    mesh: Index | None = None
    skin: Index | None = None
    translation: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (0, 0, 0)
    rotation: tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat] = (0, 0, 0, 1)
    scale: tuple[FiniteFloat, FiniteFloat, FiniteFloat] = (1, 1, 1)
    matrix: Annotated[list[FiniteFloat], Field(min_length=16, max_length=16)] | None = None


class _Primitive(_Part):
    attributes: dict[str, Index]
    indices: Index | None = None
    mode: int = _TRIANGLE_LIST


class _Mesh(_Part):
    primitives: list[_Primitive]


class _Skin(_Part):
    joints: list[Index]


class _Scene(_Part):
    nodes: list[Index] = []


class _Accessor(_Part):
    buffer_view: Index | None = None
    byte_offset: Index = 0
    component_type: int
    count: Annotated[int, Field(ge=1, le=10**6)]
    type: str


class _View(_Part):
    buffer: Index
    byte_offset: Index = 0
    byte_length: Index


class _Source(_Part):
    uri: str | None = None


class Gltf(_Part):
    asset: dict[str, Any]
    scene: Index = 0
    scenes: list[_Scene] = []
    nodes: list[Node] = []
    meshes: list[_Mesh] = []
    skins: list[_Skin] = []
    accessors: list[_Accessor] = []
    buffer_views: list[_View] = []
    buffers: list[_Source] = []
    images: list[_Source] = []
    extensions: dict[str, Any] = {}
    extensions_used: list[str] = []
    extensions_required: list[str] = []

    def walk(self) -> Iterator[tuple[int, int | None]]:
        """The scene's nodes, each with its parent, which has come before it."""
        waiting: list[tuple[int, int | None]] = [(root, None) for root in self.scenes[self.scene].nodes[::-1]]
        met: set[int] = set()
        while waiting:
            index, parent = waiting.pop()
            if index in met:
                raise ValueError("a node has two parents")
            met.add(index)
            yield index, parent
            waiting += [(child, index) for child in self.nodes[index].children[::-1]]

    def drawn(self) -> list[tuple[Node, _Primitive]]:
        nodes = (self.nodes[index] for index, _ in self.walk())
        return [(node, each) for node in nodes if node.mesh is not None for each in self.meshes[node.mesh].primitives]

    def triangles(self) -> int:
        total = 0
        for _, each in self.drawn():
            corners = self.accessors[each.attributes["POSITION"] if each.indices is None else each.indices].count
            total += corners // 3 if each.mode == _TRIANGLE_LIST else corners
        return total


def read_gltf(content: bytes, name: str) -> Gltf:
    if len(content) > MAX_BYTES:
        raise BadInputError(name, f"it is over {MAX_BYTES // 10**6} MB", "Export it with smaller textures")
    if not content.startswith(b"glTF") and not content.lstrip().startswith(b"{"):
        raise BadInputError(name, "it is not a glTF model", "Export it as glTF Binary (.glb), as Blender can")
    try:
        text, binary = _chunks(content) if content.startswith(b"glTF") else (content, b"")
        if text.count(b"{") > _MAX_OBJECTS or text.count(b",") > _MAX_VALUES:
            raise BadInputError(
                name, "it holds far more than one figure", "Export the figure alone, without animations"
            )
        gltf = Gltf.model_validate_json(text)
        _check_loadable(gltf, name)
        _check_size(gltf, name)
        _check_data(gltf, binary)
        _check_skin(gltf, name)
    except (ValueError, LookupError, struct.error):
        raise BadInputError(
            name, "it is damaged, or is not glTF 2.0", "Export it again as glTF Binary (.glb)"
        ) from None
    return gltf


def _chunks(content: bytes) -> tuple[bytes, bytes]:
    _, version, total = _GLB_HEADER.unpack_from(content)
    size, kind = _CHUNK_HEADER.unpack_from(content, _GLB_HEADER.size)
    if version != 2 or total > len(content) or kind != b"JSON" or size > _MAX_JSON_BYTES_OF_GLB:
        raise ValueError("not a whole GLB")
    start = _GLB_HEADER.size + _CHUNK_HEADER.size
    return content[start : start + size], content[start + size + _CHUNK_HEADER.size : total]


def _check_loadable(gltf: Gltf, name: str) -> None:
    if not str(gltf.asset["version"]).startswith("2."):
        raise ValueError("another version")
    # three.js asks for a Draco decoder even where the file could do without.
    for extension in (*gltf.extensions_required, *(each for each in gltf.extensions_used if "draco" in each)):
        for word, compression in _COMPRESSIONS.items():
            if word in extension:
                raise BadInputError(name, f"it is compressed with {compression}", "Export it with compression off")
        if not extension.startswith(_LOADABLE):
            raise BadInputError(name, f"it needs the extension {extension[:60]}", "Export it without that extension")
    if any(each.uri is not None and not each.uri.startswith("data:") for each in (*gltf.buffers, *gltf.images)):
        raise BadInputError(name, "its shapes or textures are in other files", "Export it as one .glb file")


def _check_size(gltf: Gltf, name: str) -> None:
    if len(gltf.nodes) > MAX_NODES:
        raise BadInputError(name, f"it has over {MAX_NODES:,} bones and objects", "Export only its deforming bones")
    if (parts := len(gltf.drawn())) > MAX_PARTS:
        cause = f"it is drawn in {parts:,} parts, and a headset manages {MAX_PARTS}"
        raise BadInputError(name, cause, "Join its meshes, and use fewer materials")
    if (triangles := gltf.triangles()) > MAX_TRIANGLES:
        cause = f"it has {triangles:,} triangles, and a headset manages {MAX_TRIANGLES:,}"
        raise BadInputError(name, cause, "Simplify it, as with Blender's Decimate")


def _check_data(gltf: Gltf, binary: bytes) -> None:
    sizes = [len(base64.b64decode(it.uri.partition(",")[2]) if it.uri else binary) for it in gltf.buffers]
    if any(view.byte_offset + view.byte_length > sizes[view.buffer] for view in gltf.buffer_views):
        raise ValueError("a view runs past its buffer")
    for each in gltf.accessors:
        end = each.byte_offset + each.count * _COMPONENTS[each.type] * _COMPONENT_BYTES[each.component_type]
        if each.buffer_view is not None and end > gltf.buffer_views[each.buffer_view].byte_length:
            raise ValueError("an accessor runs past its view")


def _check_skin(gltf: Gltf, name: str) -> None:
    skinned = [(gltf.skins[node.skin], each) for node, each in gltf.drawn() if node.skin is not None]
    if not skinned or not all({"JOINTS_0", "WEIGHTS_0"} <= each.attributes.keys() for _, each in skinned):
        raise BadInputError(
            name, "its mesh is not skinned to a skeleton", "Rig it, and export it with its skin weights"
        )
    if not {joint for skin, _ in skinned for joint in skin.joints} <= dict(gltf.walk()).keys():
        raise ValueError("a joint is outside the scene")
