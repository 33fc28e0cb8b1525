"""Stands in for Python, as MEM_PYTHON, and interferes with the command at one step of its work.

A step is a call that changes a file, commits to a database or talks to a server. At step number $STEP (from 1), the
process is sent the signal $SIGNAL, or runs the Python in $ACTION. With STEP=0, the steps are counted into $STEP_COUNT.
"""

import os
import sys
import threading

FILE_CALLS = {
    "replace",
    "rename",
    "unlink",
    "mkdir",
    "write",
    "pwrite",
    "fsync",
    "sync",
    "utime",
    "ftruncate",
    "fork_exec",
}
METHODS = {
    "Connection.__exit__",
    "Connection.commit",
    "Connection.executemany",
    "BufferedWriter.write",
    "socket.sendall",
}
TARGET = int(os.environ["STEP"])
steps = 0


def watch(frame, event, function):
    global steps
    if event == "c_call":
        by_system = function.__module__ in ("posix", "_posixsubprocess") and function.__name__ in FILE_CALLS
        is_step = by_system or function.__qualname__ in METHODS or frame.f_code.co_name == "exchange"
    else:
        is_step = event == "return" and frame.f_code.co_name in ("exchange", "transaction", "_exchange")
    if is_step:
        steps += 1
        if steps == TARGET and "ACTION" in os.environ:
            exec(os.environ["ACTION"])
        elif steps == TARGET:
            os.kill(os.getpid(), int(os.environ["SIGNAL"]))


def count_and_exit(status, real_exit=os._exit):
    sys.setprofile(None)
    if not TARGET:
        with open(os.environ["STEP_COUNT"], "w") as file:
            file.write(str(steps))
    real_exit(status)


at = sys.argv.index("-c")
bootstrap, sys.argv = sys.argv[at + 1], ["-c", *sys.argv[at + 2 :]]
os._exit = count_and_exit
threading.setprofile(watch)
sys.setprofile(watch)
exec(bootstrap)
