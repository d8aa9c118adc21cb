"""Installs a wheel and a git URL, each in a fresh environment outside the checkout, and runs them."""

import json
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from scripts.terminal import Terminal

CHECKOUT = Path(__file__).resolve().parent.parent
_IMPORT_ALL = """
import importlib, sys
for name in sys.argv[1:]:
    assert "site-packages" in importlib.import_module(name).__file__, name
"""


def modules() -> list[str]:
    paths = (
        path for top in ("guildboard", "core", "tui", "themes") for path in (CHECKOUT / top).rglob("*.py")
    )
    names = (".".join(path.relative_to(CHECKOUT).with_suffix("").parts) for path in paths)
    return sorted(
        {f"guildboard.{name.removeprefix('guildboard.')}".removesuffix(".__init__") for name in names}
    )


def check(source: str, home: Path) -> None:
    venv.create(home / "venv", with_pip=True)
    python, guildboard = home / "venv/bin/python", home / "venv/bin/guildboard"
    subprocess.run(
        [python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", source], check=True
    )
    subprocess.run([python, "-c", _IMPORT_ALL, *modules()], cwd=home, check=True)
    status = json.loads(
        subprocess.check_output([guildboard, "demo", "--keep", "kept", "--format", "json"], cwd=home)
    )
    assert status["projection_envelope"]["complete"], status
    private = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "STATE", "CACHE")}
    themes = [["--root", "kept", "--theme", path.stem] for path in (CHECKOUT / "themes").glob("*.yaml")]
    for arguments in (["demo"], *themes):
        with Terminal([guildboard, *arguments], env=private, cwd=home) as terminal:
            terminal.expect("fresh · complete")
            terminal.send("q")
            assert terminal.finish() == 0, terminal.text
    print(
        f"{source.rpartition('/')[2]}: {len(modules())} modules import; the demo and {len(themes)} themes run"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", folder, CHECKOUT], check=True)
        venv.create(folder / "twine", with_pip=True)
        tool = [folder / "twine/bin/python", "-m"]
        subprocess.run(
            [*tool, "pip", "install", "--quiet", "--disable-pip-version-check", "twine"], check=True
        )
        subprocess.run([*tool, "twine", "check", "--strict", *folder.glob("guildboard-*")], check=True)
        check(str(next(folder.glob("*.whl"))), folder / "from-wheel")
        check(f"git+{CHECKOUT.as_uri()}", folder / "from-git")


if __name__ == "__main__":
    main()
