"""A scripted agent. The action of its request says what it does, and its prompt says how."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

PROMPT, NAME = os.environ["GUILDBOARD_PROMPT"], os.environ["GUILD_ACTOR"]


def step(words, check=True):
    subprocess.run(shlex.split(re.search(f"(?m)^- {words}.*?: (.*)", PROMPT)[1]), check=check)


def git(*arguments):
    who = "-c", f"user.name={NAME}", "-c", f"user.email={NAME}@example.invalid"
    subprocess.run(["git", *who, *arguments], check=True)


def main():
    verb, name, *text = re.search(r"(?m)^Request .*?: (.*)", PROMPT)[1].split()
    step("Start it", check=False)
    if verb == "quit":
        print("out of tokens")
        return
    if verb == "ask" and "The answer: " not in PROMPT:
        step("Ask")
        return
    is_away, branch = NAME in sys.argv[2:], os.environ["GUILDBOARD_BRANCH"]
    if is_away:
        git("clone", "--quiet", sys.argv[1], clone := f"{sys.argv[1]}-{os.environ['GUILD_WAVE_ID']}")
        os.chdir(clone)
    if verb == "drop":
        Path(name).unlink()
    elif "is not met" in PROMPT:
        Path(name).write_text("tide.py")
    else:
        Path(name).write_text(" ".join(text + re.findall("(?:The answer|Reverted): (.*)", PROMPT)))
    git("add", "--all")
    git("commit", "--quiet", "--message", f"Work on {name}")
    if is_away:
        git("push", "--quiet", "origin", f"HEAD:refs/heads/{branch}")
    step("Complete it")


if __name__ == "__main__":
    main()
