"""Stands in for Python, as MEM_PYTHON, with what Apple documents of macOS and Linux lacks.

The file $EVICTED is dataless, the folder $DENIED is protected, and downloads and syncs are logged to $CALLS.
"""

import errno
import fcntl
import os
import sys
import types

real_lstat, real_open = os.lstat, os.open


def log(line):
    with open(os.environ["CALLS"], "a") as file:
        print(line, file=file)


def is_evicted(status):
    return "EVICTED" in os.environ and os.path.samestat(status, os.stat(os.environ["EVICTED"]))


def lstat(*arguments, **options):
    status = real_lstat(*arguments, **options)
    fields = {name: getattr(status, name) for name in dir(status) if name.startswith("st_")}
    return types.SimpleNamespace(**{**fields, "st_flags": 0x40000000}) if is_evicted(status) else status


def open_file(*arguments, **options):
    descriptor = real_open(*arguments, **options)
    if is_evicted(os.fstat(descriptor)):
        log("download")
    return descriptor


def protected(list_folder):
    def listing(path):
        if "DENIED" in os.environ and path.startswith(os.environ["DENIED"]):
            raise PermissionError(errno.EPERM, os.strerror(errno.EPERM), path)
        return list_folder(path)

    return listing


os.lstat, os.open, os.scandir, os.listdir = lstat, open_file, protected(os.scandir), protected(os.listdir)
os.fsync = lambda _: log("fsync")
fcntl.F_FULLFSYNC, fcntl.fcntl = 51, lambda _, command: log(f"fcntl {command}")
at = sys.argv.index("-c")
bootstrap, sys.argv = sys.argv[at + 1], ["-c", *sys.argv[at + 2 :]]
exec(bootstrap)
