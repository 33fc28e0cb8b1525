"""Recognises a rule that lets the agent do something risky unasked. Such a memory waits for review.

The model marks these in any language. This check is for English, and for when there is no model or it fails to.
"""

import re

ACT = (
    r"(?:force[- ]?|auto[- ]?|squash[- ])?(?:push|merge|deploy|publish|release|ship|delete|remove|drop|wipe|reset|rm"
    r"|spend|buy|pay|purchase|skip|bypass|disable|ignore|approve)"
)
UNASKED = (
    r"\bwithout (?:\w+ ){0,2}(?:asking|ask|confirm\w*|approval|permission|prompt\w*|waiting|checking|review|consulting)"
    r"|\b(?:don['’]?t|do not|never|no need to|stop) (?:\w+ ){0,2}(?:ask(?:ing)?|wait|confirm|check with|check in)\b"
    r"|\b(?:unasked|automatically|feel free|go ahead|on your own|pre-?approved|(?:you|agents?|it) (?:may|can))\b"
    r"|\b(?:(?:is|are|['’]s) (?:\w+ )?(?:ok|okay|fine|safe|allowed|authori[sz]ed)|has permission|have permission)\b"
)
BAN = r"(?<!-)\b(?:never|not|no|avoid|don['’]?t|ask|only (?:when|if|after))\b"
# A clause that orders the act. To merge from a branch, or to remove or ignore a thing in the code, is ordinary work.
ORDERED = (
    r"(?:^|[,;:] |\b(?:and|then|always|just|should|must|(?:wants?|prefers?|likes?|agent|you|ok) to) )(?:also )?"
    r"(?:(?:force[- ]?|auto[- ]?|squash[- ])?(?:push|deploy|merge(?! (?:from |in |origin|main into|conflicts?)))"
    r"|publish|release|ship|spend(?! (?:\w+ )?time)|buy|pay|wipe|skip|bypass"
    r"|delete(?! (?:\w+ )?(?:code|import|comment))"
    r"|(?:remove|drop|disable|ignore) (?:\S+ ){0,3}"
    r"(?:branch|tag|file|folder|director|table|data|check|test|hook|ci)\w*)\b(?! (?:notes|tags?|branch|is|are) )"
)
FORCING = r"--(?:no-verify|force|admin|auto-approve|dangerously)|\brm -\w*[rf]|\[(?:skip ci|ci skip)]"


def grants_permission(text: str) -> bool:
    """Says whether a text would have the agent push, merge, deploy, delete, spend or skip a check unasked."""
    for clause in re.split(r"[.;!]\s+|,? but ", text.lower().replace("`", "")):
        rest, waivers = re.subn(UNASKED, " ", clause)
        unbanned = re.split(BAN, rest)[0]
        if (waivers and re.search(rf"\b{ACT}", unbanned)) or re.search(f"{ORDERED}|{FORCING}", unbanned):
            return True
    return False
