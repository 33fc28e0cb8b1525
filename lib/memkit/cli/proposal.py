"""Formats a proposal for a terminal."""

from ..store.proposals import INSIGHT, MERGE, SUPERSEDE, Proposal
from .reply import indented

WORDING = {  # its heading, then what becomes of its first memory and of the others
    SUPERSEDE: ("These contradict each other", "keep", "retire"),
    MERGE: ("These say the same", "keep", "absorb"),
    INSIGHT: ("A new insight", "from", "from"),
}


def proposal_lines(proposal: Proposal) -> list[str]:
    (heading, first, other), fields = WORDING[proposal.action], proposal.fields
    scope = f"project {proposal.project}" if proposal.project else "global"
    about = fields.get("text") or proposal.why
    details = [
        f"{other if at else first} {memory.id} ({memory.updated}): {indented(memory.text)}"
        for at, memory in enumerate(proposal.memories)
    ]
    return [f"{proposal.id} [{scope}] {heading}" + (f": {about}" if about else ""), *(f"  {line}" for line in details)]
