"""Usage: time_limit.py SECONDS COMMAND... Like timeout(1), which macOS lacks; it kills the command's children too."""

import os
import signal
import subprocess
import sys

seconds, *command = sys.argv[1:]
process = subprocess.Popen(command, start_new_session=True)
try:
    sys.exit(process.wait(float(seconds)))
except subprocess.TimeoutExpired:
    print(f"{command[0]} did not finish in {seconds} s", file=sys.stderr)
    sys.exit(124)
finally:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)
