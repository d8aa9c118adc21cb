"""The process that runs the user's merge. It outlives the workbench, and undoes a merge that stops midway."""

import signal
import subprocess
import sys


def main(commit: str, *command: str) -> int:
    signal.signal(signal.SIGINT, lambda *_: None)  # in a terminal, ctrl+c is for the command alone
    try:
        status = subprocess.call(command)
    except OSError as error:
        sys.exit(f"it could not be started: {error}")
    begun = subprocess.run(["git", "rev-parse", "-q", "--verify", "MERGE_HEAD"], capture_output=True)
    if status and begun.stdout.decode().strip() == commit:
        subprocess.call(["git", "merge", "--abort"])
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
