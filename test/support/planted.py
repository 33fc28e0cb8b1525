"""Made-up secrets to plant in tests: PLANTED is a list of (kind, sentence, secret value).

They are built at run time, so that no file holds anything that a scanner would flag. A private key's value is the
lines of its body. Run as a script, this prints the list as JSON.
"""

import base64
import json
import random
import string

ALNUM = string.ascii_letters + string.digits
URLSAFE = ALNUM + "_-"
BASE64 = ALNUM + "+/"
UPPER = string.ascii_uppercase + string.digits
HEX = "0123456789abcdef"


def plant(seed):
    rng = random.Random(seed)

    def some(count, alphabet=ALNUM):
        return "".join(rng.choices(alphabet, k=count))

    def digits(count):
        return some(count, string.digits)

    def password():
        return some(6, string.ascii_lowercase) + digits(1) + some(1, "kqz") + digits(2)

    def body(newline):
        return newline.join(some(64, BASE64) for _ in range(3))

    def armour(word, kind):
        return f"-----{word} {kind} " + "PRIVATE KEY-----"

    def encoded(data):
        return base64.urlsafe_b64encode(json.dumps(data).encode()).decode().rstrip("=")

    tokens = {
        "AWS access key": "AKIA" + some(16, UPPER),
        "GitHub token": "ghp_" + some(36),
        "GitHub fine-grained token": f"github_pat_{some(22)}_{some(59)}",
        "GitLab token": "glpat-" + some(20, URLSAFE),
        "Slack token": f"xoxb-{digits(12)}-{digits(13)}-{some(24)}",
        "OpenAI key": "sk-proj-" + some(120, URLSAFE),
        "Anthropic key": "sk-ant-api03-" + some(95, URLSAFE),
        "Google key": "AIza" + some(35, URLSAFE),
        "Google OAuth token": "ya29." + some(90, URLSAFE),
        "Stripe key": "sk_live_" + some(24),
        "Stripe webhook secret": "whsec_" + some(32),
        "npm token": "npm_" + some(36),
        "PyPI token": "pypi-Ag" + some(150, URLSAFE),
        "Hugging Face token": "hf_" + some(34, string.ascii_letters),
        "SendGrid key": f"SG.{some(22, URLSAFE)}.{some(43, URLSAFE)}",
        "Twilio key": "SK" + some(32, HEX),
        "Azure client secret": f"{some(3)}8Q~{some(34)}",
        "JWT": f"{encoded({'alg': 'HS256'})}.{encoded({'sub': some(12)})}.{some(43, URLSAFE)}",
        "Vault token": "hvs." + some(90, URLSAFE),
        "age key": "AGE-SECRET-KEY-1" + some(58, UPPER),
        "Mem0 platform key": "m0-" + some(40),
        "Mem0 server key": "m0sk_" + some(43, URLSAFE),
        "Telegram token": f"{digits(10)}:AA{some(33, URLSAFE)}",
        "Discord token": f"M{some(25)}.G{some(5)}.{some(38, URLSAFE)}",
        "DigitalOcean token": "dop_v1_" + some(64, HEX),
        "Shopify token": "shpat_" + some(32, HEX),
        "Docker token": "dckr_pat_" + some(27, URLSAFE),
        "Groq key": "gsk_" + some(52),
        "Linear key": "lin_api_" + some(40),
        "Atlassian token": "ATATT3" + some(180, URLSAFE),
        "Terraform token": f"{some(14)}.atlasv1.{some(67)}",
    }
    placed = [
        (
            "Slack webhook",
            "Alerts go to https://hooks.slack.com/services/@@ now",
            f"T{some(8, UPPER)}/B{some(8, UPPER)}/{some(24)}",
        ),
        ("Discord webhook", f"Builds post to https://discord.com/api/webhooks/{digits(18)}/@@ now", some(68, URLSAFE)),
        ("Azure signature", "Fetch https://files.example.com/a?sv=2024-11-04&sig=@@&sp=r first", some(43) + "%3D"),
        ("Azure storage key", "Use AccountName=acme;AccountKey=@@;EndpointSuffix=example.net", some(86, BASE64) + "=="),
        ("AWS secret key", "The profile has aws_secret_access_key = @@ in it", some(40, BASE64)),
        ("private key", f"Deploy with\n{armour('BEGIN', 'RSA')}\n@@\n{armour('END', 'RSA')}\nand no other", body("\n")),
        ("truncated private key", f"It starts\n{armour('BEGIN', 'OPENSSH')}\n@@\nand is cut there", body("\n")),
        ("escaped private key", f'{{"pem": "{armour("BEGIN", "EC")}\\n@@\\n{armour("END", "EC")}\\n"}}', body("\\n")),
        ("URL password", "Staging is postgres://app:@@@db.example.com:5432/app today", password()),
        ("URL password with no user", "The cache is redis://:@@@cache.example.com/0", password()),
        ("URL token", "Clone https://@@@git.example.com/acme/app.git first", some(40, HEX)),
        ("query parameter", "Call https://example.com/v1?access_token=@@&page=2 next", some(32, HEX)),
        ("connection string", "Connect with Server=db;User Id=sa;Password=@@;Encrypt=true", password()),
        ("bearer header", "Send Authorization: Bearer @@ with each call", some(32)),
        (
            "basic header",
            "Send -H 'Authorization: Basic @@' too",
            base64.b64encode(f"app:{password()}".encode()).decode(),
        ),
        ("API key header", "Send X-API-Key: @@ to the gateway", some(32, HEX)),
        ("cookie", "Replay it with Cookie: session=@@; theme=dark", some(32)),
        ("curl user", "Run curl -s -u admin:@@ https://example.com/health", password()),
        ("password flag", "Run deploy --password @@ --verbose", password()),
        ("mysql flag", "Run mysql -u root -p@@ billing", password()),
        ("SQL password", "Run CREATE USER app WITH PASSWORD '@@';", password()),
        ("environment variable", "Run export DB_PASSWORD=@@ before the tests", password()),
        ("YAML", "database:\n  password: @@\n  port: 5432", password()),
        ("JSON", 'The file has {"client_secret": "@@", "retries": 3}', some(24)),
        ("code", "It sets api_key = '@@' at the top", some(32, HEX)),
        ("prose", "Remember that the password is @@.", password()),
        ("prose with a subject", "The password for the staging database is @@, as agreed", password()),
        ("prose token", "My API key is @@ for now", some(32, HEX)),
    ]
    bare = [
        (kind, f"Job {number} runs with @@ every night", value) for number, (kind, value) in enumerate(tokens.items())
    ]
    return [(kind, sentence.replace("@@", value, 1), value) for kind, sentence, value in bare + placed]


PLANTED = plant(0)

if __name__ == "__main__":
    print(json.dumps(PLANTED))
