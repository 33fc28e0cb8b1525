"""Words a proposal for a terminal."""

from ..state.sessions import Sessions
from ..store.proposals import HABIT, INSIGHT, MERGE, STRENGTHEN, SUPERSEDE, Proposal
from .reply import indented

WORDING = {  # its heading, then what becomes of its first memory and of the others
    SUPERSEDE: ("These contradict each other", "keep", "retire"),
    MERGE: ("These say the same", "keep", "absorb"),
    INSIGHT: ("A new insight", "from", "from"),
    HABIT: ("A habit, as a new preference", "", ""),
    STRENGTHEN: ("You still have to say this", "stored", ""),
}


def proposal_lines(proposal: Proposal) -> list[str]:
    (heading, first, other), fields = WORDING[proposal.action], proposal.fields
    scope = f"project {proposal.project}" if proposal.project else "global"
    about = fields.get("text") or proposal.why
    details = [
        *(
            f"{other if at else first} {memory.id} ({memory.updated}): {indented(memory.text)}"
            for at, memory in enumerate(proposal.memories)
        ),
        *(f'session {Sessions.short(session)}: "{words}"' for session, words in proposal.said),
        *(f"would come before `{command}`" for command in fields.get("commands", ())),
        *([f"would get importance {fields['importance']}"] if "importance" in fields else []),
    ]
    return [f"{proposal.id} [{scope}] {heading}" + (f": {about}" if about else ""), *(f"  {line}" for line in details)]
