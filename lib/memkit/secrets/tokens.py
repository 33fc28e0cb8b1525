"""Providers' tokens, which their shape gives away."""

from .values import LETTERS, REACH, Spans

# A provider's token: the prefixes, and the pattern that follows one.
_TOKENS = (
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),  # AWS
    ("ABSK", r"[A-Za-z0-9+/]{60,}=*"),  # AWS Bedrock
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", r"\w{20,}"),
    ("glpat- gldt- glrt- glptt- glcbt-", r"[\w-]{20,}(?:\.\w{2}\.\w{9})?"),  # GitLab
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xoxe- xoxc- xapp-", r"[\w-]{15,}"),  # Slack
    ("sk-", r"[\w-]{20,}"),  # OpenAI, Anthropic, OpenRouter, DeepSeek
    ("AIza GOCSPX-", r"[\w-]{24,}"),  # Google
    ("ya29. 1//0", r"[\w-][\w.-]{28,}[\w-]"),  # Google OAuth
    ("sk_ rk_live_ rk_test_ whsec_", r"\w{16,}"),  # Stripe
    ("npm_ hf_ gsk_ r8_ xai- pplx-", r"[A-Za-z0-9]{30,}"),  # npm, Hugging Face, Groq, Replicate, xAI, Perplexity
    ("pypi-Ag", r"[\w-]{30,}"),
    ("SG.", r"[\w-]{16,}\.[\w-]{16,}"),  # SendGrid
    ("SK key-", r"[0-9a-f]{32}\b"),  # Twilio, Mailgun
    ("eyJ", r"[\w-]{8,}(?:\.[\w-]*){1,3}\.[\w-]+"),  # JSON web tokens
    ("hvs. hvb. hvr. dp.st. dp.pt.", r"(?:\w{1,20}\.)?[\w-]{24,}"),  # Vault, Doppler
    ("AGE-SECRET-KEY-1", r"[A-Z0-9]{40,}"),
    ("m0- m0sk_", r"[\w-]{24,}"),  # Mem0
    ("dop_v1_ doo_v1_ dapi sbp_", r"[0-9a-f]{32,}"),  # DigitalOcean, Databricks, Supabase
    ("shpat_ shpss_ shpca_ rubygems_", r"[0-9a-f]{32,}"),  # Shopify, RubyGems
    ("dckr_pat_ tskey- PMAK- sb_secret_", r"[\w-]{24,}"),  # Docker, Tailscale, Postman, Supabase
    ("lin_api_ ntn_ glsa_ nfp_", r"\w{32,}"),  # Linear, Notion, Grafana, Netlify
    ("ATATT3 sntrys_ sntryu_ ops_eyJ", r"[\w+/=-]{40,}"),  # Atlassian, Sentry, 1Password
)
# Tokens whose mark is in the middle: the mark, and a pattern for the whole.
_MARKED_TOKENS = (
    (":AA", r"(?<!\d)(\d{8,12}:AA[\w-]{30,})"),  # Telegram
    ("Q~", r"(?<![\w~.-])([\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-])"),  # Azure client secret
    (".G", r"(?<![\w-])([MNO][\w-]{22,27}\.G[\w-]{5}\.[\w-]{27,})"),  # Discord
    (".atlasv1.", r"\b(\w{14}\.atlasv1\.[\w=-]{40,})"),  # Terraform
    ("sig=", r"[?&;]sig=([\w%+/=]{40,})"),  # Azure shared access signature
    ("Signature=", r"[?&-]Signature=([\w%+/=~-]{26,})"),  # presigned URLs
)
_PREFIXES = [(prefix, rest) for prefixes, rest in _TOKENS for prefix in prefixes.split()]

_IN_TOKEN = LETTERS + b"0123456789_-+%~"
_TOKEN_SHAPE = bytes(120 if byte in _IN_TOKEN else 32 for byte in range(256))
_LONG_RUN = b"x" * 20


def by_shape(text: str, plain: bytes) -> Spans:
    """Each holds a long run of token characters, so only the surroundings of those are searched."""
    shape = plain.translate(_TOKEN_SHAPE)
    around, end = [], 0
    while (start := shape.find(_LONG_RUN, end)) >= 0:
        seen, end = end, shape.find(b" ", start)
        if end < 0:
            end = len(shape)
        is_uuid = end - start == 36 and text[start + 8 : start + 24 : 5] == "----"
        if not is_uuid:
            around.append(text[max(seen, start - 24) : end + 1])
    suspects = "".join(around)
    if not suspects:
        return
    patterns = [pattern for mark, pattern in _MARKED_TOKENS if mark in suspects]
    prefixes = [(prefix, rest) for prefix, rest in _PREFIXES if prefix in suspects]
    if not patterns and not prefixes:
        return
    import re

    for prefix, rest in prefixes:
        # The prefix starts a word, or follows an escape such as \n or %3D. It comes first so that re can skip to it.
        word = re.escape(prefix)
        starts = rf"(?<![A-Za-z0-9]{word})|(?<=\\[nrt]{word})|(?<=%[0-9A-F]{{2}}{word})"
        # The last choice consumes a near miss, which would otherwise be read again from each prefix inside it.
        patterns.append(rf"({word}(?:{starts}){rest})|{word}[\w-]{{{REACH},}}")
    for pattern in patterns:
        for found in re.finditer(pattern, text, re.ASCII):
            if found[1] and _is_token(found[1]):
                yield found.span(1)


def _is_token(value: str) -> bool:
    """Tells a token from a placeholder, or from a long name such as sk-learn-compatible-estimator-v2."""
    parts = value.replace("_", "-").split("-")
    return "xxxxxx" not in value.lower() and any(
        len(part) >= 8 and not (part.isalpha() and (part.islower() or part.istitle())) for part in parts
    )
