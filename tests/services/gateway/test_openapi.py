import json
import re
import subprocess
import sys

import jsonschema_rs
import schemathesis
from google.protobuf.timestamp_pb2 import Timestamp

from eightcount.coaching.coach import review_played
from eightcount.demo import faults
from eightcount.demo.routine import count_grid, teacher_motion
from eightcount.scoring.take import Reference
from eightcount.timing.timeline import Mark, Timeline
from eightcount_api.catalog import calls
from eightcount_api.v1.progress_pb2 import TAKE_STATE_REVIEWED, Take
from eightcount_gateway.encoding import encode
from eightcount_gateway.openapi import document
from eightcount_gateway.routes import routes


def check(schema, value):
    jsonschema_rs.validate({**schema, "components": document()["components"]}, value)


def test_the_printed_document_is_valid_and_has_each_route_once():
    printed = subprocess.run([sys.executable, "-m", "eightcount_gateway.openapi"], capture_output=True, check=True)
    assert json.loads(printed.stdout) == document()
    schemathesis.openapi.from_dict(document()).validate()
    operations = [operation for path in document()["paths"].values() for operation in path.values()]
    assert len({each["operationId"] for each in operations}) == sum(bool(call.rule.route) for call in calls().values())
    assert all(each["summary"] and each["x-roles"] for each in operations)
    names = document()["components"]["schemas"].keys()
    assert {"ScreenMessage", "ServerMessage", "Error"} <= names
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', printed.stdout.decode())) <= names
    # pydantic adds the module or the mode to a name that two schemas share.
    assert all(name.isalnum() for name in names)


def test_only_public_calls_are_outside_api():
    for route in routes():
        operation = document()["paths"][route.path][route.method.lower()]
        assert route.path.startswith("/auth/" if "public" in operation["x-roles"] else "/api/")


def test_field_rules_are_constraints_in_the_document():
    schemas = document()["components"]["schemas"]
    assert schemas["AddTipBody"]["properties"]["text"] == {"type": "string", "minLength": 1, "maxLength": 500}
    assert (schemas["AddTipBody"]["required"], schemas["AddTipBody"]["additionalProperties"]) == (
        ["criterion", "text"],
        False,
    )
    assert schemas["SubmitLessonBody"]["properties"]["bpm"] == {"type": "number", "minimum": 40, "maximum": 240}
    assert schemas["TakeSource"]["enum"] == ["rig", "phone", "file", "floor"]


def test_an_empty_reply_of_any_route_fits_its_schema():
    for route in routes():
        reply = document()["paths"][route.path][route.method.lower()]["responses"].get("200", {})
        if content := reply.get("content", {}).get("application/json"):
            check(content["schema"], json.loads(encode(route.call.response())))


def test_a_takes_review_is_the_librarys_own_json_and_fits_its_schema():
    teacher = teacher_motion()
    timeline = Timeline([Mark(0, 0, 1)], teacher.duration_s)
    review = review_played(Reference.of(teacher, count_grid()), faults.late(teacher, 0.15), timeline)
    assert review.findings
    text, scores = json.dumps(review.to_json()), {"timing": 7.5}
    take = Take(state=TAKE_STATE_REVIEWED, started_at=Timestamp(seconds=86400), overall=0, scores=scores, review=text)
    shown = json.loads(encode(take))
    check({"$ref": "#/components/schemas/Take"}, shown)
    assert shown["review"] == json.loads(text)
    assert (shown["started_at"], shown["overall"], shown["scores"]) == ("1970-01-02T00:00:00Z", 0, scores)
    assert (shown["state"], shown["source"]) == ("reviewed", None)
