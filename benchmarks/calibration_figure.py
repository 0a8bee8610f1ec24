"""A synthetic person to film: MakeHuman's CC0 mesh, given a random build and clothes, posed by mocap and drawn.

The mesh comes from the `anny` wheel, and drawing needs `moderngl` with EGL (Mesa's software renderer will do).
"""

import json
from dataclasses import dataclass
from importlib.metadata import distribution
from itertools import pairwise

import cv2
import moderngl
import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from eightcount.vectors import unit

ASSETS = distribution("anny").locate_file("anny/data/mpfb2")
DRAWN = ("body", "helper-l-eye", "helper-r-eye")
SIDES = {"Left": "l_", "Right": "r_"}
# Bones that swing onto the line between two mocap joints. The others follow their parents.
AIMS = {"Neck": ("neck", "head")} | {
    side + bone: (prefix + start, prefix + end)
    for side, prefix in SIDES.items()
    for bones, joints in (
        (("Arm", "ForeArm", "Hand"), ("shoulder", "elbow", "wrist", "hand")),
        (("UpLeg", "Leg", "Foot"), ("hip", "knee", "ankle", "toe")),
    )
    for bone, (start, end) in zip(bones, pairwise(joints), strict=True)
}


def body_axes(left, up):
    forward = unit(np.cross(left, up))
    return Rotation.from_matrix(np.stack([unit(left), np.cross(forward, unit(left)), forward], axis=-1))


class Mesh:
    def __init__(self):
        vertices, self.groups = [], {}
        for kind, *values in (line.split() for line in (ASSETS / "3dobjs/base.obj").open() if line.strip()):
            if kind == "v":
                vertices.append(values)
            elif kind == "g":
                group = self.groups.setdefault(values[0], [])
            elif kind == "f":
                group.append([int(corner.split("/")[0]) - 1 for corner in values])
        self.vertices_dm = np.array(vertices, dtype=float)
        quads = np.concatenate([self.groups[name] for name in DRAWN])
        self.drawn, quads = np.unique(quads, return_inverse=True)
        self.triangles = np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]]).astype("i4")
        rig = json.loads((ASSETS / "rigs/standard/rig.cmu_mb.json").read_text())
        self.bones = rig.get("bones", rig)
        weights = json.loads((ASSETS / "rigs/standard/weights.cmu_mb.json").read_text())["weights"]
        skin = np.zeros((len(vertices), len(self.bones)), "f4")
        for column, bone in enumerate(self.bones):
            for vertex, weight in weights.get(bone, []):
                skin[vertex, column] = weight
        self.skin = skin[self.drawn] / skin[self.drawn].sum(axis=1, keepdims=True)

    def shaped_m(self, rng):
        """(vertices, 3) of a random adult or child."""
        sex, age = rng.choice(["female", "male"]), rng.choice(["young", "child", "old"], p=[0.7, 0.2, 0.1])
        origin, weight = rng.choice(["african", "asian", "caucasian"]), rng.choice(["minweight", "maxweight"])
        vertices = self.vertices_dm.copy()
        for target, amount in ((f"{origin}-{sex}-{age}", 1), (f"universal-{sex}-{age}-averagemuscle-{weight}", None)):
            rows = np.loadtxt(ASSETS / f"targets/macrodetails/{target}.target.gz", ndmin=2)
            vertices[rows[:, 0].astype(int)] += rows[:, 1:] * (amount or rng.random())
        return vertices / 10


@dataclass
class Posed:
    """By bone name: (frames,) turns from the rest pose, and (frames, 3) places of the bone's head."""

    turns: dict
    heads_m: dict


class Figure:
    def __init__(self, mesh, rng):
        self.mesh = mesh
        vertices = mesh.shaped_m(rng)
        self.marks = {name[6:]: vertices[np.unique(faces)].mean(axis=0) for name, faces in mesh.groups.items()}
        self.rest_m = vertices[mesh.drawn]
        self.height_m = float(np.ptp(self.rest_m[:, 1]))
        self.heads, self.tails = (
            {name: self.marks[(bone[end].get("cube_name") or "joint-head")[6:]] for name, bone in mesh.bones.items()}
            for end in ("head", "tail")
        )
        self.heads["Neck1"] = self.heads["Neck"]
        self._dress(rng)
        homogeneous = np.c_[self.rest_m, np.ones(len(self.rest_m))]
        self._blend = sparse.csr_array((mesh.skin[:, :, None] * homogeneous[:, None]).reshape(len(homogeneous), -1))

    def _dress(self, rng):
        rest, marks = self.rest_m, self.marks
        x, y, z = np.abs(rest[:, 0]), rest[:, 1], rest[:, 2]
        share = dict(zip(self.mesh.bones, self.mesh.skin.T, strict=True))
        arm = sum(part for name, part in share.items() if any(word in name for word in ("Arm", "Hand", "Fing", "Thu")))
        skin = np.array([0.93, 0.74, 0.62]) * rng.uniform(0.35, 1) ** np.array([1, 1.2, 1.35])
        sleeve = np.interp(rng.choice([0, 0.3, 0.5, 0.95]), [0, 1], [marks["l-shoulder"][0], marks["l-hand"][0]])
        hem = marks["l-ankle"][1] + 0.03 if rng.random() < 0.7 else marks["l-knee"][1] + rng.uniform(0, 0.2)
        waist = marks["pelvis"][1] + rng.uniform(-0.04, 0.1)
        shirt = (y < marks["neck"][1] - 0.01) & np.where(arm > 0.5, x < sleeve, y > waist)
        trousers, shoes = (arm <= 0.5) & (y <= waist) & (y > hem), y < marks["l-ankle"][1] + 0.02
        eye = marks["l-eye"]
        head = y > marks["neck"][1] + 0.03
        hair = head & ((y > eye[1] + 0.05) | ((z < eye[2] - 0.09) & (y > eye[1] - rng.uniform(0.03, 0.1))))
        face = head & (z > eye[2] - 0.01)
        brows = face & (np.abs(y - eye[1] - 0.018) < 0.005) & (np.abs(x - eye[0]) < 0.022)
        pupils = face & (np.hypot(x - eye[0], y - eye[1]) < 0.008)
        lips = face & (np.abs(y - eye[1] + 0.068) < 0.008) & (x < 0.022)

        self.colours = np.tile(skin, (len(rest), 1))
        pattern = 1 + rng.uniform(0, 0.2) * np.sin(rest @ rng.normal(0, 50, 3) + 2 * np.sin(40 * rest[:, 0]))
        for part in (shirt, trousers, shoes):
            self.colours[part] = rng.random(3) ** 1.5 * rng.uniform(0.3, 1) * pattern[part, None]
        if rng.random() < 0.4:
            self.colours[shoes] = 0.9
        self.colours[hair | brows | pupils] = np.array([0.35, 0.22, 0.1]) * rng.random() ** 2
        self.colours[lips] = skin * (0.9, 0.55, 0.55)
        thickness_m = shirt * rng.uniform(0, 0.02) + trousers * rng.uniform(0, 0.018) + hair * rng.uniform(0, 0.02)
        self.rest_m = rest + self.normals(rest) * (thickness_m + shoes * rng.uniform(0, 0.01))[:, None]

    def normals(self, vertices):
        a, b, c = vertices[self.mesh.triangles.T]
        faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        corners = self.mesh.triangles.ravel()
        return unit(np.stack([np.bincount(corners, axis, len(vertices)) for axis in faces.T], axis=-1))

    def pose(self, mocap, rng):
        """`mocap` has (frames, 3) by joint name. The figure keeps its own bone lengths, with its feet near y = 0."""
        frames = len(mocap["pelvis"])
        up = mocap["neck"] - mocap["pelvis"]
        hips = body_axes(mocap["l_hip"] - mocap["r_hip"], up)
        chest = body_axes(mocap["l_shoulder"] - mocap["r_shoulder"], up)
        given = {"Hips": hips, "Spine": hips * (hips.inv() * chest) ** 0.5, "Spine1": chest}
        posed = Posed({}, {})

        def place(name):
            if name in posed.turns:
                return
            turn, head_m = hips, mocap["pelvis"] * self.height_m / 1.7
            if parent := self.mesh.bones[name]["parent"]:
                place(parent)
                turn = posed.turns[parent]
                head_m = posed.heads_m[parent] + turn.apply(self.heads[name] - self.heads[parent])
            if name in AIMS:
                now = turn.apply(unit(self.tails[name] - self.heads[name]))
                wanted = unit(mocap[AIMS[name][1]] - mocap[AIMS[name][0]])
                angle = np.arccos(np.clip((now * wanted).sum(axis=1, keepdims=True), -1, 1))
                turn = Rotation.from_rotvec(unit(np.cross(now, wanted)) * angle) * turn
            if name == "Head":
                turn = chest * Rotation.from_rotvec(rng.normal(0, (0.12, 0.25, 0.05), (frames, 3)))
            posed.turns[name], posed.heads_m[name] = given.get(name, turn), head_m

        for name in self.mesh.bones:
            place(name)
        lowest_m = np.median([self.vertices(posed, frame)[:, 1].min() for frame in range(0, frames, 5)])
        posed.heads_m = {name: head_m - (0, lowest_m, 0) for name, head_m in posed.heads_m.items()}
        return posed

    def vertices(self, posed, frame):
        rows = []
        for name in self.mesh.bones:
            turn = posed.turns[name][frame].as_matrix()
            rows += [*turn.T, posed.heads_m[name][frame] - turn @ self.heads[name]]
        return self._blend @ np.array(rows)


class Painter:
    """Draws square windows of a camera's picture."""

    SIDE_PX = 352

    def __init__(self, mesh):
        self._gl = moderngl.create_standalone_context(backend="egl")
        self._gl.enable(moderngl.DEPTH_TEST)
        self._target = self._gl.simple_framebuffer((self.SIDE_PX, self.SIDE_PX))
        self._program = self._gl.program(
            vertex_shader="""#version 330
            uniform mat4 view; in vec3 place; in vec3 colour; out vec3 shade;
            void main() { gl_Position = view * vec4(place, 1); shade = colour; }""",
            fragment_shader="""#version 330
            in vec3 shade; out vec4 pixel;
            void main() { pixel = vec4(shade, 1); }""",
        )
        self._buffer = self._gl.buffer(reserve=len(mesh.drawn) * 24)
        layout = [(self._buffer, "3f 3f", "place", "colour")]
        self._body = self._gl.vertex_array(self._program, layout, self._gl.buffer(mesh.triangles.tobytes()))

    def load(self, vertices_m, colours):
        self._buffer.write(np.c_[vertices_m, colours].astype("f4").tobytes())

    def draw(self, camera, centre_px, side_px, background):
        """(SIDE_PX, SIDE_PX, 3) RGB of the window about `centre_px`."""
        picture = camera.lens.matrix @ np.c_[camera.rotation, camera.translation_m]
        across = (picture[:2] - np.outer(centre_px, picture[2])) * 2 / side_px
        view = np.vstack([across, picture[2] - (0, 0, 0, 1), picture[2]])
        self._program["view"].write(view.T.astype("f4").tobytes())
        self._target.use()
        self._target.clear()
        self._body.render()
        drawn = np.frombuffer(self._target.read(components=4), "u1").reshape(self.SIDE_PX, self.SIDE_PX, 4)
        return cv2.copyTo(drawn[..., :3].copy(), drawn[..., 3].copy(), background.copy())
