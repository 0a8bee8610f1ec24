"""Flesh, face and clothes for a skeleton. Every part is the convex hull of a few balls."""

from dataclasses import dataclass

import numpy as np

from eightcount.arrays import FloatArray
from eightcount.demo.puppet import TORSO_M
from eightcount.motion.skeleton import LEFT_RIGHT_SWAP, Joint
from eightcount.vectors import unit

Colour = tuple[int, int, int]  # red, green, blue
Ball = tuple[FloatArray, float]  # (frames, 3) centres, and the radius on a body of the puppet's size

_SHOES, _EYE_WHITE, _LIPS = (245, 245, 245), (240, 238, 232), (150, 70, 70)


@dataclass(frozen=True, slots=True)
class Look:
    shirt: Colour
    trousers: Colour
    skin: Colour
    hair: Colour


LOOKS = (
    Look(shirt=(214, 58, 52), trousers=(52, 66, 110), skin=(226, 172, 138), hair=(52, 36, 28)),
    Look(shirt=(240, 196, 48), trousers=(62, 62, 70), skin=(156, 106, 76), hair=(28, 24, 24)),
    Look(shirt=(40, 150, 110), trousers=(70, 58, 88), skin=(238, 192, 164), hair=(120, 72, 36)),
    Look(shirt=(56, 112, 214), trousers=(56, 56, 58), skin=(198, 144, 106), hair=(36, 28, 26)),
    Look(shirt=(160, 76, 190), trousers=(48, 76, 92), skin=(216, 166, 126), hair=(70, 46, 30)),
)


@dataclass(frozen=True, slots=True, eq=False)
class Part:
    """Hulls of one colour, shaded as one surface. Parts are painted from the largest `behind_m` to the smallest."""

    colour: Colour
    hulls: list[list[Ball]]
    behind_m: FloatArray  # (frames,), from the middle of the torso; NaN hides the part
    shaded: bool = True


class Figure:
    """The parts of one dancer, as seen from `eye_m`."""

    def __init__(self, joints_m: FloatArray, look: Look, eye_m: FloatArray) -> None:
        self._look = look
        self._sides = [joints_m.swapaxes(0, 1), joints_m[:, LEFT_RIGHT_SWAP].swapaxes(0, 1)]
        self._neck_m, self._hips_m = self._middle(Joint.L_SHOULDER), self._middle(Joint.L_HIP)
        self._centre_m = (self._neck_m + self._hips_m) / 2
        self._away = unit(self._centre_m - eye_m)
        self.distance_m = np.linalg.norm(self._centre_m - eye_m, axis=1)
        self.scale = float(np.nanmedian(np.linalg.norm(self._neck_m - self._hips_m, axis=1))) / TORSO_M

    def parts(self) -> list[Part]:
        # Mirroring the joint order lets one description, of the left side, build both.
        limbs = [part for side in self._sides for part in (*self._shin(side), *self._arm(side))]
        return [*self._trunk(), *limbs, *self._head()]

    def _middle(self, joint: Joint) -> FloatArray:
        return np.asarray((self._sides[0][joint] + self._sides[1][joint]) / 2)

    def _depth_m(self, point_m: FloatArray) -> FloatArray:
        return np.asarray(((point_m - self._centre_m) * self._away)[:, ::2].sum(axis=1))

    def _layer(self, behind_m: float) -> FloatArray:
        return np.full(len(self._away), behind_m)

    def _trunk(self) -> list[Part]:
        def across(up: float, out: float, radius_m: float) -> list[Ball]:
            spine_m = _between(self._hips_m, self._neck_m, up)
            edges_m = (_between(side[Joint.L_HIP], side[Joint.L_SHOULDER], up) for side in self._sides)
            return [(_between(spine_m, edge_m, out), radius_m) for edge_m in edges_m]

        waist, chest = across(0.32, 0.45, 0.09), across(0.76, 0.42, 0.11)
        shoulders = [*across(1, 0.9, 0.052), *across(1.05, 0.3, 0.045)]
        shirt = [across(0.22, 0.75, 0.075) + waist, waist + chest, chest + shoulders[:2], shoulders]
        neck = [(_between(self._hips_m, self._neck_m, 1.1), 0.05), (self._middle(Joint.L_EAR), 0.047)]
        thighs = [[(side[Joint.L_HIP], 0.085), (side[Joint.L_KNEE], 0.058)] for side in self._sides]
        return [
            Part(self._look.trousers, [across(0, 0.7, 0.095) + across(0.2, 0.5, 0.09), *thighs], self._layer(0.01)),
            Part(self._look.shirt, shirt, self._layer(0)),
            Part(self._look.skin, [neck], self._layer(-0.001)),
        ]

    def _shin(self, side: FloatArray) -> list[Part]:
        knee, ankle, heel, toe = side[Joint.L_KNEE :: 2]
        shin = [(knee, 0.056), (_between(knee, ankle, 0.3), 0.06), (_between(knee, ankle, 0.9), 0.038)]
        shoe = [(ankle, 0.036), (_between(heel, ankle, 0.25), 0.038), (_between(toe, ankle, 0.15), 0.036)]
        behind_m = 0.02 + 0.05 * self._depth_m(knee)
        return [Part(_SHOES, [shoe], behind_m + 1e-6), Part(self._look.trousers, [shin], behind_m)]

    def _arm(self, side: FloatArray) -> list[Part]:
        shoulder, elbow, wrist, pinky, index, thumb = side[Joint.L_SHOULDER : Joint.L_HIP : 2]
        forearm = [(elbow, 0.037), (_between(elbow, wrist, 0.25), 0.04), (wrist, 0.024)]
        hand = [[(wrist, 0.025), (pinky, 0.016), (index, 0.017)], [(wrist, 0.02), (_between(wrist, thumb, 1.4), 0.01)]]
        for share in (0, 1 / 3, 2 / 3, 1):
            knuckle = _between(pinky, index, share)
            hand.append([(knuckle, 0.011), (_between(wrist, knuckle, 1.75), 0.008)])
        upper_m = self._depth_m(_between(shoulder, elbow, 0.6)) - 0.03
        sleeve = [(shoulder, 0.057), (_between(shoulder, elbow, 0.42), 0.051)]
        lower_m = self._depth_m(_between(elbow, wrist, 0.6)) - 0.04
        return [
            Part(self._look.skin, [[(shoulder, 0.048), (elbow, 0.037)]], upper_m + 1e-6),
            Part(self._look.shirt, [sleeve], upper_m),
            Part(self._look.skin, [forearm, *hand], lower_m),
        ]

    def _head(self) -> list[Part]:
        middle_m = self._middle(Joint.L_EAR)
        left = unit(self._sides[0][Joint.L_EAR] - middle_m)
        up = unit(self._middle(Joint.L_EYE) - self._middle(Joint.L_MOUTH))
        axes = np.stack([left, up, np.cross(left, up)], axis=1)

        def balls(*rows_mm: tuple[float, float, float, float]) -> list[Ball]:
            return [(middle_m + self.scale * np.array(row[:3]) / 1000 @ axes, row[3] / 1000) for row in rows_mm]

        def facing(x: float, z: float, behind_m: float, least: float = 0.1) -> FloatArray:
            return np.where((np.array((x, 0, z)) @ axes * self._away).sum(axis=1) < -least, behind_m, np.nan)

        skin, hair = self._look.skin, self._look.hair
        parts = [
            Part(hair, [balls((0, 48, -8, 84), (0, 0, -32, 60))], self._layer(-0.002)),
            Part(skin, [balls((0, 32, 26, 72), (0, -28, 38, 58), (0, -70, 68, 28))], self._layer(-0.003)),
            Part(hair, [balls((-38, 84, 32, 30), (38, 84, 32, 30), (0, 98, 50, 32))], self._layer(-0.004)),
            Part(hair, [balls((0, 50, -12, 80), (0, 0, -32, 60))], facing(0, -1, -0.004, least=-0.3)),
            Part(skin, [balls((0, 14, 100, 6), (0, -18, 114, 10), (-11, -23, 102, 7), (11, -23, 102, 7))],
                 facing(0, 1, -0.006, least=-0.3)),
            Part(_LIPS, [balls((-23, -56, 90, 3), (0, -58, 96, 7), (23, -56, 90, 3))], facing(0, 1, -0.005), False),
        ]  # fmt: skip
        for x in (1, -1):
            eye = balls((19 * x, 16, 92, 3), (33 * x, 17, 90, 7), (46 * x, 16, 82, 3))
            brow = balls((16 * x, 35, 95, 3.5), (50 * x, 37, 80, 3))
            parts += [
                Part(skin, [balls((77 * x, 12, -2, 13), (74 * x, -12, 2, 9))], facing(x, 0, -0.005, least=-0.3)),
                Part(_EYE_WHITE, [eye], facing(0.4 * x, 0.9, -0.005), False),
                Part(hair, [brow, balls((33 * x, 17, 92, 6.5))], facing(0.4 * x, 0.9, -0.0055), False),
            ]
        return parts


def _between(start: FloatArray, end: FloatArray, share: float) -> FloatArray:
    return start + share * (end - start)
