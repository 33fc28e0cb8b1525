"""The forms that show that a statement lasts, and those that give reason to doubt it."""

from .english import ACT, ERRAND, FILLER, MANNER, PLATFORM, PLURAL, POINTER, RULE_FILE, START, STATE, WHOLE

ENOUGH = 3  # the weight that makes a sentence a memory
ASKED = 9  # the weight of a request to remember, which other signs don't add up to

# (weight, category, whether it is about the person, pattern). Weights add up; the heaviest sign names the category.
SIGNS = [
    # A request to remember
    (ASKED, "", False, rf"(?:{START}|(?:can|could|will|would) you (?:please )?|you to )(?:remember|memori[sz]e)\b"
     r"(?! (?:to|when|how|what|where|why|if|me|earlier|youre|(?:i|we|you) (?:said|told|did|had|were"
     r"|just|\w+[^e]ed))\b)"
     rf"(?! (?:the|a|each|their|last|users?) (?!.*(?:{STATE}|\w+ \w+s \w)))"),  # a thing, not a statement: a feature
    (ASKED, "", False, r"\bfor (?:future (?:reference|sessions?)|(?:the )?next time)\b(?!.? (?:lets|we can|we sh))"
     r"|\bnote to self\b|\bworth (?:remembering|knowing)\b(?! (?:why|what|how|if|whether))"
     r"|\b(?:make a (?:mental )?note|(?:write|note|jot) (?:this|that) down)\b(?! (?:in|on|to) )"),
    (ASKED, "", False, rf"\b(?:add|put|stick|note|record|save|write) (?:that|this|it)\b.{{0,80}}{RULE_FILE}"
     rf"|{RULE_FILE}(?::|,? (?:to (?:say|note|mention)|saying|that|should say|with the (?:fact|rule))\b)"),
    # A standing instruction
    (4, "preference", False, r"\b(?:from (?:now|here) on|in (?:the future,|future\b)|going forwards?(?=[,:.]|$| (?:i|we"
     rf"|please|always|never|{ACT})))(?!,? (?:it|users?)\b|,? the \w+ (?:should|will|returns|shows)\b)"
     r"|\bas a rule\b|\b(?:house|ground|general|golden|hard|standing|team) rule\b"
     r"|\brule of thumb\b|\bno exceptions\b|\bever again\b|\bnot ever\b"),
    (3, "preference", False, rf"(?:{START}|\byou (?:should|must) )(?:always|never(?: ever)?|(?:dont"
     rf"|do not) ever) (?!show (?!me|your)){ACT}"),
    (3, "preference", False, rf"\bwe (?:always|never|dont ever) {ACT}|\bno [\w -]{{2,30}},? ever\b"),
    (3, "preference", True, r"\bi (?:always|never|generally|usually) (?:want|prefer|like|use|work|write|review)\b"
     r"(?! (?:it|this|that|these|those)\b)"
     r"|\bhow i (?:like to )?work\b|\bpet peeve\b|\b(?:for|in|on|across) (?:all|any|every) (?:of )?my\b"),
    (3, "preference", False, rf"{START}(?:whenever|any ?time|every time|each time) you {ACT}(?! (?:it|this|that)\b)"),
    (2, "preference", False, rf"\bwhen you {ACT}(?! (?:it|this|that)\b)"
     rf"|{START}(?:by default|next time|for (?:anything|any|every|all)|(?:ask|check with) (?:me )?(?:first|before))\b"),
    (2, "preference", False, r"\bin general\b|\bgenerally\b|\bgeneral (?:thing|preference)\b|\bas a habit\b"),
    (1, "", False, rf"{MANNER}|\b(?:i want|id like) you to\b"),
    (3, "preference", True, rf"\bi (?:\w+ly |much )?(?:prefer|(?:hate|dislike|cant stand|despise)"
     rf"(?!(?: \S+){{1,2}}$)) (?!{POINTER}|to (?:keep|say|ask|be))"),
    (2, "preference", True, rf"\bi (?:dont )?(?:like|love) (?!{POINTER}|where)|\b(?:im not a fan of|id rather)\b"
     rf"|{START}(?:stop|quit) \w+ing (?!{POINTER})|\byour (?:answers|replies|responses|messages|explanations)\b"),
    # The person and their machine
    (3, "fact", True, rf"\b(?:(?:im|i am) (?:on|using|running)|i (?:work|develop|code) (?:on|in|using)) (?:an? )?"
     rf"{PLATFORM}"
     rf"|\b(?:i (?:use|run)|my (?:\w+ )?(?:machine|laptop|box|shell|editor|os) (?:is|runs)) (?:an? |on )?{PLATFORM}"),
    (3, "fact", True, r"\b(?:im|i am) (?:(?:\w+ )?new to (?!th)|(?:[\w-]+ )?colou?r.?blind\b|dyslexic|deaf|based in"
     r"|(?:not )?an? (?:[\w-]+ ){0,2}(?:dev|developer|engineer|programmer|coder|designer|\w{4,}ist|analyst|student"
     r"|beginner|researcher|teacher|manager|speaker)\b)|\bmy (?:name|time ?zone|background|(?:first"
     r"|native) language) is"
     r"|\bi (?:live in|come from an? )"),
    (2, "preference", True, rf"{START}i (?:only |dont )?(?:use|write|work|read) (?!{POINTER})"),
    # A name for something, or who answers for it
    (3, "entity", False, r"\b(?:when|if|whenever) (?:i|we) say\b.{1,60}\b(?:mean|means|thats)\b|\bwhat we call(?:ed)?\b"
     r"|\b(?:stands for|is short for|code ?name)\b|\b(?:called|named) [\w-]+, (?:an?|its an?) "
     r"|\bwe (?:have|keep) our own\b"
     rf"|{START}(?!{POINTER}|where|which)[\w`\"/.-]+(?: \w+)? (?:is|are) our (?!(?:\w+ )?(?:problem"
     rf"|priority|goal|bet|deadline|launch))"),
    (2, "entity", False, r"\b(?:is|are|its|be) (?:called|known as) (?!(?:from|by|when|twice|on|in"
     r"|with|before|after|once)\b)"
     rf"|\bwe call (?:it|that|this|them)\b|\bour (?:internal|in.house)\b|{START}(?!{POINTER})[\w-]+ is (?:the|my) \w+ "
     r"(?:in|that|who|we|for|at)\b"),
    (3, "entity", False, r"\b(?:owns|maintains|looks after|is in charge of|is responsible for"
     r"|signs? off on|is owned by)\b"
     r".{0,60}\b(?:team|ask|ping|her|him|she|he)\b|\bteam (?:owns|maintains)\b"),
    # A settled choice
    (3, "decision", False, r"\b(?:we|weve|we have|team) (?:all |already )?(?:decided|agreed|settled"
     r"|opted|standardi[sz]ed"
     rf"|chose) (?!(?:that )?you|nothing|to (?:wait|postpone|delay|\w+ (?:it|this|that))\b)"
     rf"|{START}(?:final )?decision(?: made| is|:)"),
    (2, "decision", False, r"\b(?:(?:well|we will|were|we are|lets) (?:go|going|stick|sticking|stay"
     r"|staying) (?:with|on)"
     r"|(?:well|we will) use|we (?:went with|picked|(?:moved|switched|migrated) (?:it )?(?:to|from|off)|dropped)"
     rf"|i(?:ve)? (?:decided|settled) on) (?!{POINTER})"),
    (3, "decision", False, rf"{START}(?!{POINTER}|there|where|whatever|as|if)[\w.+#-]+ it is(?: then)?[,.] (?!{ERRAND})"
     r"\w+(?: \S+){4}"),
    (2, "decision", False, r"\b(?:on purpose|deliberate(?:ly)?|intentional(?:ly)?|by design|for good|permanently)\b"),
    (2, "decision", False, rf"{START}(?:all |new )?{PLURAL} (?:go|belong|live) (?:in|into|under|through)\b"),
    # How things are done here
    (3, "fact", False, rf"{START}we (?:only |dont |do not )?(?:use|deploy|host|target|follow|squash) (?!{POINTER})"
     r"|\b(?:our|the team) (?:convention|policy|rule|standard|practice) is\b|\bby convention\b"
     rf"|\b(?:this|our|the) {WHOLE} (?:only |doesnt )?(?:uses?|follows|targets|is (?:built"
     rf"|written) (?:on|in|with)) \w"),
    (2, "fact", False, rf"{START}we (?:only |dont |do not |cant )?(?:(?!call){ACT}|(?:release|version|track|ship|allow"
     rf"|support|do)\b)|\b(?:stuck|pinned|locked) (?:on|to|at) \w+ v?\d"),
    (2, "fact", False, rf"\b(?:in|for|across|throughout|on) (?:this|our|the whole|the entire) {WHOLE}\b"
     rf"|\b(?:project|repo|company|team).wide\b|{START}(?:in )?our \w+ |\baround here\b"
     rf"|\b(?:across|throughout) the {WHOLE}\b|\bonly ever\b|\bon (?:this|my) (?:work )?(?:machine|laptop)\b"),
    (2, "fact", False, rf"{START}(?:any|every|all|nothing|no|everything) (?:[\w-]+ ){{0,4}}?"
     r"(?:needs?|has to|have to|must|goes|go|gets? (?:\w+ )?\w+ed)\b(?! to be)"),
    (2, "fact", False, r"\b(?:is|are) (?:always |all )?(?:stored|kept|measured|expressed) (?:in|as)\b"),
    (2, "fact", False, rf"{START}(?:the )?(?:prod|production|staging|ci)(?: \w+)? (?:is (?:still |only )?(?:on |\w+ \d)"
     r"|runs|uses|has no|only|gets)|\b(?:only (?:supports?|accepts?|allows?|speaks?|talks?|has)"
     r"|allows|limited to|capped at) \w*\d"),
    (2, "fact", False, r"\b(?:our|the) (?:users|customers|clients|audience) (?:are|all|mostly)\b|\bsource of truth\b"
     r"|\b(?:app|tool|site|project|library|product) is (?:for|aimed at|used by)\b|\b(?:lives|(?:is|are) hosted) "
     r"(?:in|on|at|under)\b|\b(?:runs|listens) on port\b|\b(?:is|are|its) (?:auto.?generated|generated (?:from|by))\b"),
    (2, "fact", False, r"\b(?<!\bit )(?:has to|have to|must) (?:still |always )?(?:run|work|support|stay|remain)\b"
     r"|\b(?:not allowed|forbidden|banned|off.limits|append.only)\b"),
    (2, "other", False, r"\b(?:gotcha|the trick is|lesson learn\w+|(?:got|been) (?:burn\w+|bitten)|the hard way)\b"
     r"|\b(?:have to|need to|needs?|must)\b.{1,80}\b(?:first|before)\b.{0,80}\b(?:otherwise|or else|or it|or they)\b"),
    # Something said for the listener's information, rather than to get something done
    (2, "fact", False, rf"^(?=.*{STATE}).*?(?:{START}(?:note|nb|heads.up|keep in mind|bear in mind|for context"
     r"|(?:some|bit of|for) background|so you know|for the record)\b|\bfyi\b|\b(?:thing|good) to know\b)"),
    (1, "", False, r"\b(?:btw|by the way)\b"),
    # A correction
    (1, "", False, r"^(?:no|nope|wrong|careful)[,.!] |\b(?:i told you|as i said|you (?:keep \w+ing|used|forgot))\b"),
    # What makes any of those likelier to be general: a quantifier, a reason, a consequence, a contrast
    (1, "", False, r"\b(?:always|never|ever|everywhere|anywhere|everything|anything|every"
     r"|(?<!at )all|any|only|most|nobody)\b"),
    (1, "", False, r"\b(?:because|cause|since|otherwise|thats (?:why|what))\b|, [\w ]{3,30} (?:needs?|requires?) "),
    (1, "", False, rf"\bso (?:dont|no|never|keep|use|avoid)\b|{START}(?:(?:dont|do not) (?:edit"
     rf"|touch|use)|stick to|avoid) "),
    (1, "", False, r"\b(?:instead of|rather than)\b|, not \w|\b(?:is|are|use) \w+ not \w"),
]  # fmt: skip

PASSING = (
    r"\b(?:for now|for the (?:moment|time being|demo)|at the moment|right now|today|tonight"
    r"|tomorrow|yesterday|currently"
    r"|this (?:time|once|morning|afternoon|week|one)|temporar\w+|in this case|for a (?:sec|bit|while)|until (?:i|we)"
    r"|(?:to|by|till|until|next|last) (?:mon|tues|wednes|thurs|fri|satur|sun)day|next week"
    r"|in (?:an?|\d+) (?:hour|min\w*)|in the middle of an?|(?:plan|list|steps) above"
    r"|while (?:doing|you|we)|(?:just now|(?:minute|hour|moment)s? ago)"
    r"|(?:for|in|on|of|during) this (?:task|run|pr|change|fix|session|test|commit|refactor|ticket|file"
    r"|function|page|step))\b"
)
UNSURE = (
    r"\b(?:maybe|perhaps|might|probably|not sure|dunno|i (?:think|guess|wonder|thought)|wondering|what if|suppose"
    r"|some ?day|at some point|eventually|if we|havent decided|kidding|jk|lol|haha|says|claims?|suggests?"
    r"|thinks|(?:he|she|they|someone) (?:said|told))\b"
)
# A fault, an event or a wish for the product: the task itself.
TASK = (
    r"\b(?:should(?:nt)?|would be|broken|failing|fails|crash\w*|again|wrong(?! about)|not working|doesnt work|happens"
    r"|is (?:down|red|missing|empty|slow|already|off(?!.limits))|\d+ ?px|seems?|looks? (?:like|good|bad|off|better)"
    r"|the (?:error|bug|issue|problem|fix)|(?:is|are|im|its) (?:still |not |now |just "
    r"|already )?(?!\w*thing|missing|staging)\w{3,}ing|was|i just"
    r"|when (?:the|a) user|when i (?!ask|say|write)|i get|run into|buttons?|modal|sidebar|spinner"
    r"|tooltip|dropdown|banner"
    r"|navbar|footer|icons?|logo|toast|padding|border|at the (?:top|bottom)|so that we|(?:find|list|grep) (?:all|every)"
    r"|too (?:much|many)|uses? \d+ ?[kmg]b)\b"
)
# What the product is to do on some event, and what is described only so that it can be changed.
SPECIFICATION = (
    r"^(?:(?:if|when|once|after) (?:the|an?|it|there)|on (?:save|click|load|submit|error))\b[^,]*, (?:always|never) "
    r"|\b(?:we|i) (?:dont )?use (?:(?!\bnot?\b|only|instead).)*\b(?:remove|replace|delete|swap|drop) (?:it|them)\b"
)
QUESTION = (
    rf"(?:{FILLER},? ){{0,4}}(?:whats?(?! we call)|why|how|wheres?|which|who|is|are|does|did|should"
    rf"|shall|would|could|can"
    r"|do (?:we|you|i|they))\b"
)
