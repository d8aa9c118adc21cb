"""Fuzzes the screen in front of the YAML parser (`load`) or the line patcher (`patch`) with atheris."""

import contextlib
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import atheris

with atheris.instrument_imports(include=["guildboard"]):
    from guildboard.core.base.errors import RefusedError, UnreadableError
    from guildboard.core.base.text import json_text
    from guildboard.core.kinds import KINDS
    from guildboard.core.records.base import plain
    from guildboard.core.store.parsing import parse_file, parse_packed
    from guildboard.core.store.yaml_load import load
    from guildboard.core.store.yaml_patch import patch

_TOKENS = [
    *(
        "- ",
        "? ",
        ": ",
        "\n",
        "\r\n",
        "\r",
        "  ",
        "\t",
        "&a ",
        "*a",
        "&b ",
        "*b",
        "!t ",
        "!!str ",
        "!!int ",
        "|+\n",
        ">-\n",
    ),
    *(
        "[",
        "]",
        "{",
        "}",
        ", ",
        " #",
        "---\n",
        "...\n",
        "%YAML 1.2\n",
        '"',
        "'",
        "\\",
        "\ufeff",
        "\x85",
        "\u2028",
        "null",
    ),
]


def stretched(data: bytes) -> bytes:
    """Text between two 0x01 bytes is repeated, so that a short input can be deep enough to crash."""
    start, *rest = data.split(b"\x01", 2)
    return start + rest[0][:12] * 20_000 + rest[1] if len(rest) == 2 else data


def fuzz_load(data: bytes) -> None:
    """Nothing but `UnreadableError` may come out, and whatever is read can be printed."""
    with contextlib.suppress(UnreadableError):
        whole = stretched(data)
        load(whole)
        for store in KINDS if whole is data else ():
            name = "pending/2026-01-01-001.yaml"
            parse_packed(store, name, data)
            with contextlib.suppress(UnreadableError):
                json_text(plain(parse_file(store, name, data).record)).encode()


def fuzz_patch(data: bytes) -> None:
    """The result has the intended value, or the patch is refused, which an ordinary file may not be."""
    document, _, said = data.partition(b"\0")
    text = said.decode(errors="ignore")
    try:
        old = load(document)
    except UnreadableError:
        return
    if not isinstance(old, dict):
        return
    changed: dict[Any, Any] = {
        key: [*value, {"text": text}] if isinstance(value, list) else text if key == "state" else value
        for key, value in old.items()
    }
    for new in ({**old, "added": text}, changed):
        try:
            assert repr(load(patch(document, old, new))) == repr(new)
        except RefusedError:
            odd = any(sign in document for sign in (b"!", b"&", b"?")) or not _is_ordinary(old)
            assert odd, "an ordinary value was refused"


def _is_ordinary(value: Any) -> bool:
    try:
        return (
            repr(json.loads(json.dumps(value, allow_nan=False))) == repr(value)
            and repr(value).count("[") < 30
        )
    except (TypeError, ValueError):
        return False


def main() -> None:
    target = {"load": fuzz_load, "patch": fuzz_patch}[sys.argv.pop(1)]
    recorded = Path(__file__).parent.parent / "tests/data/writes.jsonl"
    files = json.loads(recorded.read_text(encoding="utf-8").split("\n")[0])["root"]
    corpus = Path(tempfile.mkdtemp(prefix="guildboard-fuzz-"))
    for number, text in enumerate(
        [*files.values(), "a: &a [1]\nb: *a\n", "a:\n\x01- \x01b", "{a: [b], state: c}"]
    ):
        (corpus / str(number)).write_text(text, encoding="utf-8")
    words = ("".join(f"\\x{byte:02x}" for byte in token.encode()) for token in _TOKENS)
    (corpus / "words").write_text("".join(f'"{word}"\n' for word in words), encoding="ascii")
    options = [f"-dict={corpus / 'words'}", f"-artifact_prefix={corpus}/", "-max_len=1500", "-timeout=10"]

    def remembering(data: bytes) -> None:
        (corpus / ".last").write_bytes(data)  # a crash in the parser leaves no other trace
        target(data)

    print(f"The last input tried is kept in {corpus / '.last'}", flush=True)
    atheris.Setup([sys.argv[0], *options, "-rss_limit_mb=1000", *sys.argv[1:], str(corpus)], remembering)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
