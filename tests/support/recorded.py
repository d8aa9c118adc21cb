"""What guild-cli 0.4.0 wrote, as `tests/data/README.md` describes it."""

import json

from tests.support import DATA


def _cases(name):
    start, *cases = (json.loads(line) for line in (DATA / name).read_bytes().splitlines() if line)
    return [{**case, "start": start} for case in cases]


CASES = [*_cases("writes.jsonl"), *_cases("creates.jsonl")]
