"""A review as one HTML file that needs no network."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from eightcount.motion.motion import Motion
from eightcount.music.audio import Audio
from eightcount.report.payload import review_payload
from eightcount.scoring.review import Review

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Eightcount review</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>{summary}<p>Open this file in a web browser to see the scores and the replay.</p></noscript>
<script type="application/json" id="payload">{payload}</script>
<script>{script}</script>
</body>
</html>
"""


def render_report(
    review: Review,
    teacher: Motion,
    student: Motion,
    *,
    music: Audio | None = None,
    teacher_name: str,
    student_name: str,
) -> str:
    """Each motion is on its own clock, and the music is on the teacher's. Save the result as UTF-8."""
    payload = review_payload(
        review, teacher, student, music=music, teacher_name=teacher_name, student_name=student_name
    )
    if replay := payload["replay"]:
        # The page draws the poses, and the points would double its size.
        del replay["teacher"], replay["student"]
    texts = [part.text for part in (review.strength, *review.findings[:1], review.advice) if part]
    return render_page(payload, [*texts, *dict.fromkeys(part.reason for part in review.not_scored)])


def render_page(payload: dict[str, Any], summary: Sequence[str]) -> str:
    """The summary is for mail and file previews, which run no scripts."""
    script, style = _bundled("report.js"), _bundled("report.css")
    return _PAGE.format(
        policy=f"default-src 'none'; script-src {_hash_source(script)}; style-src {_hash_source(style)}; "
        "font-src data:; img-src data:; media-src blob:; base-uri 'none'; form-action 'none'",
        style=style,
        summary="".join(f"<p>{html.escape(text)}</p>" for text in summary),
        # With no "<" in it, no name can close the element or open a comment.
        payload=json.dumps(payload, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        script=script,
    )


def _bundled(name: str) -> str:
    return (files(__package__) / "bundle" / name).read_text(encoding="utf-8")


def _hash_source(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"
