"""What capture systems call the parts of the body.

Names here are lower case, without separators or a side: `knee` stands for LKnee, knee_r, "Left Knee" and KneeRight.
"""

import re
from collections.abc import Container
from typing import NamedTuple


class Label(NamedTuple):
    subject: str  # whatever precedes the name, such as "Ada" in "Ada:LASI"
    side: str  # "l_", "r_" or "", as in the skeleton's joint names
    part: str


def _choices(text: str) -> list[tuple[str, ...]]:
    """Best first. `a+b` is the point midway between two markers, and `a|b` is two names for one of them."""
    choices: list[tuple[str, ...]] = []
    for word in text.split():
        first, _, second = word.partition("+")
        choices += [(one, other) if other else (one,) for one in first.split("|") for other in second.split("|")]
    return choices


# Joint centres come first, then pairs of markers on either side of the joint, then single points.
# OpenCap's "study" markers are predicted from its keypoints, so they follow those.
SIDED = {
    "eye_inner": _choices("eyeinner"),
    "eye": _choices("eye"),
    "eye_outer": _choices("eyeouter"),
    "ear": _choices("ear"),
    "mouth": _choices("mouth"),
    "shoulder": _choices(
        "sjc shouldercenter shouldercentre shoulderjc gh hup shoulder sho should shouldertop shoulderstudy"
        " acromion acromium acr acr1 acro ac sae saj caj sat"
    ),
    "elbow": _choices(
        "ejc elbowcenter elbowcentre elbowjc huo"
        " elb|elbow|elbowlat|elbowlateral|lel|hle|elbl+melb|elbm|mep|elbowmed|elbowmedial|mel|hme"
        " elbow elb lelbowstudy+melbowstudy elbowlat elbowlateral elbowout outerelbow lel hle elbl"
    ),
    "wrist": _choices(
        "wjc wristcenter wristcentre wristjc rao wra+wrb rsp+usp|uhe radius+ulna faradius+faulna iwr+owr"
        " wristin+wristout wristmed+wristlat wristmedial+wristlateral wristthumb+wristpinky"
        " wrist wri wr lwriststudy+mwriststudy wra wrb rsp usp wristout wristlat"
    ),
    "pinky": _choices("pinky pinky1 hm5"),
    "index": _choices("index index1 fin hm2"),
    "thumb": _choices("thumb thumb2"),
    "hip": _choices("hjc hipcenter hipcentre hipjc fep hip hjcstudy"),
    "knee": _choices(
        "kjc kneecenter kneecentre kneejc feo"
        " kne|knee|kneelat|kneelateral|lfc|fle|knee1+knm|mkne|knem|mknee|kneemed|kneemedial|mfc|fme|kneem"
        " knee kne kneestudy+mkneestudy kneestudy kneelat kneelateral kneeout outerknee lfc fle knee1"
    ),
    "ankle": _choices(
        "ajc anklecenter anklecentre anklejc tio"
        " ank|ankle|anklelat|anklelateral|lmal|fal|mall+med|mma|mank|ankm|mankle|anklemed|anklemedial|mmal|tam|mallm"
        " ankle ank anklestudy+manklestudy anklestudy anklelat anklelateral ankleout lmal fal mall"
    ),
    "heel": _choices("heel hee hel cal calc fcc calcstudy"),
    "toe": _choices(
        "toe footindex bigtoe toetip toebase toes ball toestudy fm2 mt2 fm1+fm5 mt1+mt5 toein+toeout met mt5 fm5 foot"
    ),
    # These are not joints: they place the hips in a marker set that has none.
    "pelvis_front": _choices("asi asis ias asisstudy fwt frontwaist waistfront"),
    "pelvis_back": _choices("psi psis ips psisstudy bwt backwaist waistback"),
    "trochanter": _choices("ftc gtr gtro troc troch trochanter"),
    "head_front": _choices("fhd hdf fronthead headfront ah temple"),
}
CENTRAL = {
    "nose": _choices("nose head forehead headfront sgl headtop tophead"),
    "sacrum": _choices("sacr sacrum sacral vsacral"),
}

# Animation rigs name a joint after the bone that starts at it.
BONES = {
    "shoulder": ("arm", "upperarm", "uparm", "shldr"),
    "elbow": ("forearm", "lowerarm", "lowarm"),
    "wrist": ("hand",),
    "hip": ("upleg", "upperleg", "thigh"),
    "knee": ("leg", "lowerleg", "lowleg", "calf", "shin"),
    "ankle": ("foot",),
}

_SIDE_PATTERNS = [
    re.compile(r"(?P<side>left|right)(?P<part>.+)"),
    re.compile(r"(?P<part>.+?)(?P<side>left|right)"),
    re.compile(r"(?P<side>[lr])(?P<part>.+)"),
    re.compile(r"(?P<part>.+)(?P<side>[lr])"),
    re.compile(r"(?P<region>waist)(?P<side>[lr])(?P<part>front|back)"),  # OptiTrack's WaistLFront
]
_WORD_BREAK = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=Left|Right)")
_MAX_LABEL_CHARS = 100


def parse_label(text: str, sided: Container[str], central: Container[str] = ()) -> Label | None:
    """Finds the longest ending of a label that names one of the given parts."""
    namespace, _, name = text.rpartition(":")
    words = [word.lower() for word in _WORD_BREAK.split(name[-_MAX_LABEL_CHARS:]) if word]
    for start in range(len(words)):
        subject, ending = " ".join([namespace, *words[:start]]).strip(), "".join(words[start:])
        if ending in central:
            return Label(subject, "", ending)
        for pattern in _SIDE_PATTERNS:
            if match := pattern.fullmatch(ending):
                part = match.groupdict().get("region", "") + match["part"]
                if part in sided:
                    return Label(subject, f"{match['side'][0]}_", part)
    return None
