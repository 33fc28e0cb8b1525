"""terminal.py KEYS... -- COMMAND...: runs a command in a terminal of 100 by 24, and prints all that it shows.

Each of the KEYS, in which Python's escapes count, is typed once the command has asked something.
"""

import contextlib
import fcntl
import os
import pty
import signal
import struct
import sys
import termios
import time

ASKING = (b": ", b"] ")

signal.alarm(60)  # a question that gets no keys
split = sys.argv.index("--")
keys, command = sys.argv[1:split], sys.argv[split + 1 :]
pid, screen = pty.fork()
if not pid:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 100, 0, 0))
    os.execvpe(command[0], command, {**os.environ, "TERM": "xterm", "NO_COLOR": "1"})
line = b""
with contextlib.suppress(OSError):
    while shown := os.read(screen, 1 << 16):
        sys.stdout.buffer.write(shown.replace(b"\r", b""))
        is_new, line = b"\n" in shown or not line.startswith(b"\0"), (line + shown).rpartition(b"\n")[2]
        if is_new and keys and (line.endswith(ASKING) or b"text: " in line):
            time.sleep(0.2)  # readline misses a Ctrl-C that comes with its prompt
            os.write(screen, keys.pop(0).encode().decode("unicode_escape").encode())
            line = b"\0"
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
