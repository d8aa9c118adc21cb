"""The kernel against LoopX's recorded answers."""

import json

import pytest

from guildboard.core.envelope import seal, serve
from tests.support import DATA

LINES = (DATA / "envelope.jsonl").read_text(encoding="utf-8").splitlines()
CASES = {case["name"]: case for case in map(json.loads, LINES)}


def answer(request):
    if request["schema_version"].endswith("serve_request_v0"):
        return serve(request["envelope"], request["served_at"])
    return seal(request)


def test_every_case_is_present():
    assert len(CASES) == 151


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_recorded_case(case):
    if case.get("rejected"):
        with pytest.raises(ValueError):
            answer(case["request"])
    else:
        assert answer(case["request"]).model_dump(mode="json") == case["envelope"]


@pytest.mark.parametrize("junk", [None, [], "text", 3, {}, {"upstream": "x"}])
def test_junk_is_a_value_error(junk):
    with pytest.raises(ValueError):
        seal(junk)
    with pytest.raises(ValueError):
        serve(junk, "2026-01-01T00:00:00Z")
    with pytest.raises(ValueError):
        serve(CASES["minimal"]["envelope"], junk)


def test_inherited_rows_count_towards_the_bound():
    with pytest.raises(ValueError, match="at most 32"):
        seal({**CASES["minimal"]["request"], "upstream": [CASES["32-sources"]["envelope"]]})
