import pytest

from guildboard.core.prose.ids import prerequisites_in

A, B, C = (f"2026-12-25-000{number}" for number in (1, 2, 3))


@pytest.mark.parametrize(
    ("reason", "ids"),
    [
        (f"**Depends on:** {A}", [A]),
        (f"blocked-by: {A}", [A]),
        (f"depends_on: [{A}, {B}]", [A, B]),
        (f"After #{A} and #{B}.", [A, B]),
        (f"Start after request {A}", [A]),
        (f"Blocked by {A} (parser), {B} (schema, like {C})", [A, B]),
        (f"Depends on:\n- {A}: the parser, unlike {C}\n- `{B}`\n\nSee {C}.", [A, B]),
        (f"## Blocked by\n\n1. request {A}\n2. #{B}", [A, B]),
        (f"After {A}. {B} is similar.", [A]),
        (f"Hereafter {A}, or after lunch {B}", []),
    ],
)
def test_the_ways_to_name_a_wait(reason, ids):
    assert prerequisites_in(reason) == ids
