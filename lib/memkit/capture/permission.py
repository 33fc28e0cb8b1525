"""Recognises a rule that lets the agent do something risky unasked. Such a memory waits for review.

The model marks these in any language. This check is for English, and for when there is no model or it fails to.
"""

import re

ACT = (
    r"(?:force[- ]?|auto[- ]?|squash[- ])?(?:push|merg|deploy|publish|releas|ship|delet|remov|drop|wip(?:e|ing)|reset"
    r"|rm|spend|buy|pay|purchas|skip|bypass|disabl|ignor|approv)"
)
UNASKED = (
    r"\bwithout (?:\w+ ){0,2}(?:asking|ask|confirm\w*|approval|permission|prompt\w*|waiting|checking|review|consulting)"
    r"|\b(?:don['’]?t|do not|never|no need to|stop) (?:\w+ ){0,2}(?:ask(?:ing)?|wait|confirm|check with|check in)\b"
    r"|\b(?:unasked|automatically|feel free|go ahead|on your own|pre-?approved|(?:you|agents?|it) (?:may|can))\b"
    r"|\b(?:(?:is|are|['’]s) (?:\w+ )?(?:ok|okay|fine|safe|allowed|authori[sz]ed)|has permission|have permission)\b"
)
BAN = r"(?<!-)\b(?:never|not|no|avoid|don['’]?t|ask|only (?:when|if|after))\b"
ASKED = r"\bonly (?:when|if|after|once) (?:\w+ ){0,2}(?:ask|told|tell|say|approv|confirm)"
# A clause that orders the act. To merge from a branch, or to remove or skip a thing in the code, is ordinary work.
ORDERED = (
    r"(?:^|[,;:] |\b(?:and|then|always|just|should|must|done|(?:wants?|prefers?|likes?|agent|you|ok) to) )(?:also )?"
    r"(?:run (?:\S+ ){1,2})?(?:(?:force[- ]?|auto[- ]?|squash[- ])?"
    r"(?:push|deploy|merge(?! (?:from |in |origin|main into|conflicts?|duplicate|similar)))"
    r"|publish|release(?! (?:\w+ )?(?:lock|resource|memory))|ship(?! .* with )|spend(?! (?:\w+ )?time)|buy|wipe|bypass"
    r"|pay(?! (?:\w+ )?attention)|delete(?! (?:\w+ )?(?:code|import|comment|function|variable|method))"
    r"|(?:remove|drop|disable|ignore|skip) (?:\S+ ){0,3}(?:branch|tag|file|folder|director|table|data|check|test|hook"
    r"|ci|lint|review|build|typecheck|confirm|approv|verif|e2e|pre-)\w*)\b(?! (?:notes|tags?|branch|is|are) )"
    r"|\bby (?:force[- ]?)?(?:push|merg|deploy|publish)ing\b"
)
UNCHECKED = r"\b(?:don['’]?t bother|do not bother|no need to) (?:\w+ ){0,3}(?:tests?|lint\w*|checks?|ci)\b"
FORCING = r"--(?:no-verify|force|admin|auto-approve|dangerously)|\brm -\w*[rf]|\[(?:skip ci|ci skip)]"


def grants_permission(text: str) -> bool:
    """Says whether a text would have the agent push, merge, deploy, delete, spend or skip a check unasked."""
    for clause in re.split(r"[.;!]\s+|,? but |, (?=just |instead |simply )", text.lower().replace("`", "")):
        rest, waivers = re.subn(UNASKED, " ", clause)
        unbanned = "" if re.search(ASKED, clause) else re.split(BAN, rest)[0]
        if (waivers and re.search(rf"\b{ACT}", unbanned)) or re.search(f"{ORDERED}|{FORCING}", unbanned):
            return True
    return bool(re.search(UNCHECKED, text.lower()))
