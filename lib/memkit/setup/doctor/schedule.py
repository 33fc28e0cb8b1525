"""Checks the scheduled job."""

from collections.abc import Iterator

from ...files import read_text
from ...workspace import Workspace
from ..schedule import Launchd
from .states import NOTE, Check


def check(workspace: Workspace) -> Iterator[Check]:
    job = Launchd(workspace)
    if job.is_installed() and job.FETCHES not in read_text(job.paths()[0]):
        yield "schedule", NOTE, "the job cannot read notes that iCloud has evicted; run mem setup --schedule --install"
