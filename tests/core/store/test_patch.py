"""Any permitted text reads back as written, in a file of any layout, and other lines stay."""

import json
import re

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from guildboard.core.base.errors import RefusedError
from guildboard.core.base.text import trim
from guildboard.core.store.yaml_load import load
from guildboard.core.store.yaml_patch import patch

TRICKY = [
    *(
        "no",
        "008",
        "1e3",
        "0x1F",
        "null",
        "~",
        "12:30",
        " #",
        ": ",
        "- ",
        "---",
        "...",
        "|",
        ">",
        "'",
        '"',
        "\\",
    ),
    *(
        "\t",
        "\n",
        "\n\n",
        "\r",
        " ",
        "\u2028",
        "\x85",
        "\x9b",
        "\ufeff",
        "\ufffe",
        "🙂",
        "日本語",
        "\u3000",
        "\x1b",
    ),
    *("&a", "*a", "!x", "{", "[", "%", "<<<<<<< ", "a"),
]
texts = st.lists(st.sampled_from(TRICKY) | st.text(max_size=4), min_size=1, max_size=8).map("".join)

PLAY = """\
# kept: top
id: 2026-12-24-001  # kept: beside
game: design
state: playing # kept: state
mood: 'a hand-added   key'
moves:
{i}# kept: in the list
{i}-{p}id: "001"
{i} {p}by: ben
{i} {p}text: |
{i} {p}  two
{i} {p}  # lines

# kept: end
"""


@st.composite
def layouts(draw):
    text = PLAY.format(i=" " * draw(st.integers(0, 6)), p=" " * draw(st.integers(1, 3)))
    flow = draw(st.booleans()) and draw(st.booleans())
    if flow:
        text = json.dumps(load(text.encode())) + "\n"
    text = draw(st.sampled_from(["", "---\n", "\ufeff", "%YAML 1.2\n---\n"])) + text
    text = text.replace("\n", draw(st.sampled_from(["\n", "\r\n"])))
    return text.rstrip("\r\n") if draw(st.booleans()) else text, flow


@settings(max_examples=250)
@given(text=texts.filter(trim), layout=layouts())
def test_agora_text_reads_back_exactly(guild, text, layout):
    before, flow = layout
    name = "agora/plays/design/2026-12-24-001.yaml"
    guild.write(name, before)
    guild.do("play.move", "design/2026-12-24-001", text=text)
    after = guild.text(name)
    old, new = load(before.encode()), load(after.encode())
    assert new["moves"].pop()["text"] == text
    assert new == old
    assert after.endswith("\n") == before.endswith("\n")
    if "\r\n" in before:
        assert "\n" not in after.replace("\r\n", "")
    remaining = iter(after.split("\n"))
    assert flow or all(line in remaining for line in before.split("\n"))


@settings(max_examples=100)
@given(text=texts)
@example(text="x" * 2048)
def test_gate_text_reads_back_after_the_text_rules(guild, text):
    expected = trim(re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]", "", text))
    if expected:
        key = guild.issue()
        guild.do("issue.note", key, text=text)
        assert guild.value(f"issues/{key}.yaml")["notes"][0]["text"] == expected


@pytest.mark.parametrize(
    ("before", "change", "after"),
    [
        ("state: open  # mine\nb: 1\n", {"state": "done"}, "state: done  # mine\nb: 1\n"),
        ("l: []  # none yet\nb: 1\n", {"l": [{"a": "x"}]}, "l:  # none yet\n  - a: x\nb: 1\n"),
        ("l:\nb: 1\n", {"l": ["x"]}, "l:\n  - x\nb: 1\n"),
        ("l: [a]\nb:   'odd'\n", {"l": ["a", "b"]}, "l: [a, \"b\"]\nb:   'odd'\n"),
        ("a: |+\n  x\n\n", {"b": "008"}, 'a: |+\n  x\n\nb: "008"\n'),
        ("a: &x 1\nb: *x\n...\n", {"c": "no"}, 'a: &x 1\nb: *x\nc: "no"\n...\n'),
    ],
)
def test_only_the_changed_lines_differ(before, change, after):
    old = load(before.encode())
    assert patch(before.encode(), old, {**old, **change}).decode() == after


@pytest.mark.parametrize(
    "before",
    [
        "{a: '', b: ['']}",
        "\t{} #\n",
        "a: |\n  x\n  \u3000\n",
        "a: x\u3000# y\n",
    ],
)
def test_what_the_fuzzer_found(before):
    """An empty string crashed the emitter, and Unicode blanks were taken for YAML's own."""
    old = load(before.encode())
    for new in ({**old, "added": ""}, {**old, "a": "new"}):
        assert load(patch(before.encode(), old, new)) == new


def test_a_tag_is_ignored_when_read_and_never_dropped_when_written(guild):
    key, name = "i-2026-12-25-0001", "issues/i-2026-12-25-0001.yaml"
    guild.write(name, f"id: !t {key}\nfrom: ben\nseverity: low\nnotes: !t\n  - {{by: cy, text: a}}\n")
    guild.do("issue.note", key, text="b")
    assert guild.text(name).count("!t") == 2
    guild.write(name, f"{{id: !t {key}, from: ben, severity: low}}")
    guild.do("issue.resolve", key)
    assert guild.text(name).count("!t") == 1


@pytest.mark.parametrize(
    ("before", "cause"), [("a: &a [1]\nb: *a\n", "anchor"), ("? ~a:;\r \u2028", "layout")]
)
def test_what_cannot_keep_its_spelling_is_refused(before, cause):
    old = load(before.encode())
    with pytest.raises(RefusedError, match=cause):
        patch(before.encode(), old, {**old, "a": "new"})
