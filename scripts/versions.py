"""Runs the package with its lowest bounds on the oldest Python, and with its highest on the newest."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from scripts.terminal import Terminal

CHECKOUT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
OLDEST = PROJECT["requires-python"].removeprefix(">=")
_TEST_TOOLS = ("pytest", "pytest-asyncio", "pytest-xdist", "hypothesis", "jsonschema", "pyte")

# PYTHONWARNINGS takes no pattern for a module, so every process of the check gets this at its start.
_OUR_WARNINGS_ARE_ERRORS = (
    "import warnings; warnings.filterwarnings('error', category=DeprecationWarning, module='guildboard')\n"
)


def floors() -> list[str]:
    return [re.sub(r">=([^,]+).*", r"==\1", each) for each in PROJECT["dependencies"]]


def python_for(wanted: str, folder: Path) -> str:
    """From micromamba. Where that is missing, this Python stands in, and a line says so."""
    here = "{}.{}".format(*sys.version_info)
    if wanted == f"python={here}":
        return sys.executable
    if not shutil.which("micromamba"):
        print(f"micromamba is not installed, so Python {here} stands in for `{wanted}`")
        return sys.executable
    subprocess.run(
        ["micromamba", "create", "-y", "-q", "-p", folder, "-c", "conda-forge", wanted], check=True
    )
    return str(folder / "bin/python")


def check(name: str, base: str, requirements: list[str], home: Path) -> None:
    subprocess.run([base, "-m", "venv", home], check=True)
    python = home / "bin/python"
    pins = (CHECKOUT / "requirements-dev.txt").read_text(encoding="utf-8").split()
    tools = [pin for pin in pins if pin.partition("==")[0] in _TEST_TOOLS]
    install = [python, "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
    subprocess.run([*install, CHECKOUT, *requirements, *tools], check=True)
    site = next(home.glob("lib/python*/site-packages"))
    (site / "our_warnings.pth").write_text(_OUR_WARNINGS_ARE_ERRORS)

    private = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "STATE", "CACHE")}
    with Terminal([home / "bin/guildboard", "demo"], env=private, cwd=home) as terminal:
        terminal.expect("fresh · complete")
        terminal.send("q")
        assert terminal.finish() == 0, terminal.text

    # Beside the checkout's own `guildboard` folder, the tests would not import the installed package.
    for part in ("tests", "scripts", "docs"):
        shutil.copytree(CHECKOUT / part, home / part)
    options = ["-o", "asyncio_mode=auto", "-o", "filterwarnings=error::DeprecationWarning:guildboard"]
    environment = {**os.environ, "PATH": f"{home / 'bin'}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run(
        [python, "-m", "pytest", "-q", "-n", "auto", *options, "tests/cli"],
        cwd=home,
        env=environment,
        check=True,
    )
    version = subprocess.check_output([python, "--version"], text=True).strip()
    print(f"{name} bounds on {version}: the demo runs, and the command-line tests pass")


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        check("lowest", python_for(f"python={OLDEST}", folder / "oldest"), floors(), folder / "lowest")
        check("highest", python_for("python", folder / "newest"), [], folder / "highest")


if __name__ == "__main__":
    main()
