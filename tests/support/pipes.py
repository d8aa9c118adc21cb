"""A process that is stopped and continued, as by ctrl+z and `fg`, in the middle of a write."""

import os
import select
import signal
import subprocess
import sys


def output_despite_a_stop(arguments, stdin=subprocess.DEVNULL):
    """Of `python -u`, whose streams give up after a short write. It must print more than a pipe holds."""
    with subprocess.Popen([sys.executable, "-u", *arguments], stdin=stdin, stdout=subprocess.PIPE) as process:
        assert select.select([process.stdout], [], [], 60)[0]
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        return process.stdout.read()
