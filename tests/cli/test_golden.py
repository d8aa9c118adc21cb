"""Each command's exact output in both formats. UPDATE_GOLDEN=1 rewrites the files; read the diff."""

import json
import os
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from guildboard.cli.reports import LISTS
from guildboard.core.reports.schema import schema

GOLDEN = Path(__file__).parent / "golden"
COMMANDS = {
    "status": ("status", "status"),
    "status-cached": ("status", "status --use-projection-cache"),
    **{f"list-{kind}": ("list", f"list {kind} --limit 6") for kind in LISTS},
    "list-filtered": ("list", "list requests --filter state:pending"),
    "show-request": ("show", "show 2026-12-25-0011"),
    "show-review": ("show", "show rev-2026-12-25-001"),
    "show-play": ("show", "show warnings/2026-12-25-001"),
    "show-ambiguous": ("error", "show 0001"),
    "team": ("team", "team"),
    "thread": ("thread", "thread 2026-12-25-0011"),
    "digest": ("digest", "digest"),
    "lock": ("lock", "lock"),
    "do": ("do", "do issue.promote i-2026-12-25-0006 --executors wren"),
    "do-dry-run": ("do", "do request.deny 2026-12-25-0012 --reason no --dry-run"),
    "do-refused": ("error", "do request.approve 2026-12-25-0008"),
    "roots-add": (None, "roots add tide ."),
    "roots-remove": (None, "roots remove gone"),
    "roots-list": ("roots", "roots list"),
    "global-summary": ("global-summary", "global"),
    **{f"global-{kind}": ("global", f"global {kind}") for kind in ("needs-me", "decisions", "risks")},
    "envelope": ("envelope", "envelope saved.json"),
    "envelope-unknown": ("envelope", "envelope plain.json"),
}


def shortened(report):
    """Most reports repeat the rows of `status`, so their goldens keep only each row's verdict."""
    envelope = report.get("projection_envelope")
    if envelope and envelope["projection"] not in ("status", "lock", "global.summary"):
        envelope["sources"] = " ".join(
            f"{each['source_id']}={each['status']}" for each in envelope["sources"]
        )
    return json.dumps(report, indent=1, ensure_ascii=False) + "\n"


@pytest.mark.parametrize("form", ["markdown", "json"])
@pytest.mark.parametrize("name", COMMANDS)
def test_output(cli, demo, guild, monkeypatch, tmp_path, name, form):
    monkeypatch.chdir(demo.path)
    demo.write("issues/i-2026-12-25-0099.yaml", "id: [\n")
    cli("roots", "add", "tide", ".")
    cli("roots", "add", "gone", guild.path)
    guild.path.rename(tmp_path / "moved")
    demo.write("saved.json", cli("lock", "--format", "json"))
    demo.write("plain.json", '{"ok": true}')
    cli("status", "--use-projection-cache", "--actor", "mika")
    cli.clock.advance(400 if name == "envelope" else 5)

    shape, command = COMMANDS[name]
    printed = cli(*command.split(), "--actor", "mika", "--format", form, status=int(shape == "error"))
    printed = printed.replace(str(tmp_path), "/srv")
    if form == "json":
        if shape:
            Draft202012Validator({"$defs": schema()["$defs"], "$ref": f"#/$defs/{shape}"}).validate(
                json.loads(printed)
            )
        printed = shortened(json.loads(printed))
    path = GOLDEN / f"{name}.{'json' if form == 'json' else 'md'}"
    if os.environ.get("UPDATE_GOLDEN"):
        path.write_text(printed, encoding="utf-8")
    assert printed == path.read_text(encoding="utf-8")


def test_the_schema_rejects_a_report_without_its_envelope(cli, guild):
    validator, status = (
        Draft202012Validator(json.loads(cli("schema"))),
        cli.json("status", "--root", guild.path),
    )
    assert validator.is_valid(status)
    del status["projection_envelope"]
    assert not validator.is_valid(status)
