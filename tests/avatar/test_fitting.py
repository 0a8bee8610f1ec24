import base64
import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from eightcount.avatar.fitting import fit_model
from eightcount.avatar.gltf import MAX_BYTES
from eightcount.avatar.skeleton import BONES, LEG_M
from eightcount.errors import BadInputError
from tests.avatar.models import NAMINGS, glb, mannequin, rest_pose

NODES = {bone: list(rest_pose()).index(bone) for bone in BONES}


def nodes_of(content):
    return {each.bone: each.node for each in fit_model(content, "model.glb").bones}


@pytest.mark.parametrize("naming", NAMINGS)
def test_the_usual_names_of_bones_are_recognised(naming):
    assert nodes_of(glb(*mannequin(naming))) == NODES


@pytest.mark.parametrize("version", [0, 1])
def test_a_vrm_s_own_list_of_bones_is_used_whatever_they_are_called(version):
    document, binary = mannequin()
    names = {}
    for node, each in enumerate(mannequin("vroid")[0]["nodes"][: len(rest_pose())]):
        *_, side, word = each["name"].split("_")
        names[word.lower() if side == "C" else {"L": "left", "R": "right"}[side] + word] = node
        document["nodes"][node]["name"] = f"骨{node}"
    old = {"VRM": {"humanoid": {"humanBones": [{"bone": bone, "node": node} for bone, node in names.items()]}}}
    new = {"VRMC_vrm": {"humanoid": {"humanBones": {bone: {"node": node} for bone, node in names.items()}}}}
    assert nodes_of(glb(document | {"extensions": new if version else old}, binary)) == NODES


def test_a_gltf_that_holds_its_own_data_is_read():
    document, binary = mannequin()
    document["buffers"][0]["uri"] = f"data:application/octet-stream;base64,{base64.b64encode(binary).decode()}"
    assert nodes_of(json.dumps(document).encode()) == NODES


@given(
    scale=st.sampled_from([0.01, 1, 100]),
    turn_deg=st.tuples(st.floats(-180, 180), st.sampled_from([0, 90, -90, 180])),
    arms_down_deg=st.floats(-10, 85),
    elbows_deg=st.floats(0, 60),
)
def test_any_rest_pose_axes_and_size_are_brought_to_the_figure_s(scale, turn_deg, arms_down_deg, elbows_deg):
    resting = {"arms_down_deg": arms_down_deg, "elbows_deg": elbows_deg}
    fit = fit_model(glb(*mannequin(scale=scale, turn_deg=turn_deg, **resting)), "model.glb")
    assert (Rotation.from_quat(fit.turn) * Rotation.from_euler("yx", turn_deg, degrees=True)).magnitude() < 1e-3
    at, fixes = {bone: at for bone, (_, at) in rest_pose(**resting).items()}, {it.bone: it.fix for it in fit.bones}
    for side in "lr":
        pairs = (("upper_arm", "forearm"), ("forearm", "hand"), ("thigh", "shin"), ("shin", "foot"))
        hanging = [
            Rotation.from_quat(fixes[f"{side}_{a}"]).apply(at[f"{side}_{b}"] - at[f"{side}_{a}"]) for a, b in pairs
        ]
        np.testing.assert_allclose(np.array(hanging)[:, ::2], 0, atol=1e-3)
        assert -(hanging[2][1] + hanging[3][1]) * scale * fit.scale == pytest.approx(LEG_M)


def _shorten_legs(document):
    for bone in ("l_shin", "l_foot", "r_shin", "r_foot"):
        document["nodes"][NODES[bone]]["translation"] = [0, -0.1, 0]


def _rename(document, *bones):
    for bone in bones:
        document["nodes"][NODES[bone]]["name"] = "Bone"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda it: it["nodes"][-2].pop("skin"), "not skinned"),
        (
            lambda it: _rename(it, "l_hand", "l_forearm"),
            "no bone was found for its left upper arm, left forearm, left hand",
        ),
        (lambda it: _rename(it, *BONES), "not one person's arms and legs"),
        (lambda it: it["buffers"][0].update(uri="model.bin"), "in other files"),
        (lambda it: it.update(images=[{"uri": "skin.png"}]), "in other files"),
        (lambda it: it.update(extensionsUsed=["KHR_draco_mesh_compression"]), "compressed with Draco"),
        (lambda it: it.update(extensionsRequired=["EXT_meshopt_compression"]), "compressed with Meshopt"),
        (lambda it: it.update(extensionsRequired=["KHR_texture_basisu"]), "compressed with KTX2"),
        (lambda it: it.update(extensionsRequired=["ACME_fur"]), "needs the extension ACME_fur"),
        (lambda it: it["accessors"][3].update(count=300_000), "100,000 triangles"),
        (lambda it: it["meshes"][0].update(primitives=it["meshes"][0]["primitives"] * 17), "17 parts"),
        (lambda it: it["nodes"].extend([{}] * 1000), "over 1,000 bones"),
        (lambda it: it["nodes"].extend([{}] * 200_000), "far more than one figure"),
        (lambda it: it["nodes"][4].update(children=[0]), "damaged"),
        (lambda it: it["bufferViews"][0].update(byteLength=10**7), "damaged"),
        (lambda it: it["asset"].update(version="1.0"), "not glTF 2.0"),
        (lambda it: it["nodes"][-1].update(scale=[0, 0, 0]), "in one place"),
        (_shorten_legs, "legs are too short"),
    ],
)
def test_a_model_that_cannot_dance_is_refused_with_the_cause(spoil, cause):
    document, binary = mannequin()
    spoil(document)
    with pytest.raises(BadInputError, match=f"^model.glb: .*{cause}"):
        fit_model(glb(document, binary), "model.glb")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Kaydara FBX Binary", "not a glTF"),
        (glb(*mannequin())[:-9], "damaged"),
        (b"{" * (MAX_BYTES + 1), "over 20 MB"),
    ],
    ids=["fbx", "cut short", "large"],
)
def test_another_kind_of_file_is_refused(content, cause):
    with pytest.raises(BadInputError, match=cause):
        fit_model(content, "model.glb")


@given(st.data())
def test_any_changed_value_gives_a_fit_or_a_refusal(data):
    document, binary = mannequin()
    part = document
    while True:
        key = data.draw(st.sampled_from(list(part) if isinstance(part, dict) else range(len(part))))
        if not (isinstance(part[key], dict | list) and part[key] and data.draw(st.integers(0, 4))):
            break
        part = part[key]
    part[key] = data.draw(st.sampled_from([None, -1, 0, 3, 10**9, 1e308, "x", [], {}, [0, 0]]))
    with suppress(BadInputError):
        fit = fit_model(glb(document, binary), "model.glb")
        assert np.isfinite([fit.scale, *fit.turn, *(number for each in fit.bones for number in each.fix)]).all()


@pytest.mark.parametrize(("name", "triangles"), [("human-male.glb", 13757), ("human-female.glb", 14244)])
def test_real_models_are_fitted(data, name, triangles):
    fit = fit_model((data / "avatar" / name).read_bytes(), name)
    assert (fit.triangles, {each.bone for each in fit.bones}) == (triangles, set(BONES))
    assert 0.9 < fit.scale < 1.1
