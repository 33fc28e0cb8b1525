"""Secrets go, everything else stays, and a second pass changes nothing."""

import json
import random
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

from memkit import secrets
from memkit.secrets import REDACTED, redact
from planted import ALNUM, PLANTED, plant


def fixture(name):
    """Model-written lines, in which \\n is a line break, @@ stands for a password and @KEY@ for a key."""
    lines = (Path(__file__).parents[1] / "fixtures/redaction" / name).read_text(encoding="utf-8").splitlines()
    return [line.replace("\\n", "\n") for line in lines]


ORDINARY = r"""
Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8, see 3f2a1bc
The request id was 123e4567-e89b-12d3-a456-426614174000
The key is in /home/dev/.ssh/id_ed25519 and the token is in ~/.config/gh/hosts.yml
password = os.environ["X"]
password = getpass.getpass("Password: ")
password = self.password2
password = form.cleaned_data['password1']
connect(user=user, password=password)
token = base64.b64decode(raw)
const apiKey = process.env.OPENAI_API_KEY;
token: $TOKEN
token: ${{ secrets.GITHUB_TOKEN }}
DB_PASSWORD=$(pass show db)
PASSWORD_FILE=/run/secrets/db1
API_KEY=<your key>
API_KEY=your-api-key-here
OPENAI_API_KEY=sk-...
GITHUB_TOKEN=ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
max_tokens=4096
max_token=4096
api_key: str
password: Optional[str] = None
password: required
password: SecretStr
id-token: write
{"password": "Enter your password"}
the password is stored in 1Password
the password is argon2id-hashed
the password is wrong
The token is base64-encoded and the key is RS256
The API key is OPENAI_API_KEY
The token expires on 2027-01-02
The password must be 12 characters long
Move the password to 1Password
Use sk-learn, or sk-learn-compatible-estimator-v2
task-4f9c2b7a1d3e4f5a6b7c8d9e0f1a2b3c is done
git@github.com:acme/billing.git
ssh://git@example.com:2222/acme/billing.git
http://localhost:3000/@scope/package
postgres://user:password@localhost/db
postgres://app:${DB_PASSWORD}@db/app
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Use Bearer authentication
curl -u "$USER:$PASS" https://example.com
docker login --password-stdin
Use the --password flag
mysql -u root -p billing
mysql -P3306 billing
cache key: 9fceb02d0ae598e95dc970b74767f19372d61af8
The idempotency key is 123e4567-e89b-12d3-a456-426614174000
sorted(rows, key=itemgetter(0))
The first pass: 1200ms
PWD=/srv/app2
Tests pass: 120/120
auth: 9fceb02d0ae598e95dc970b74767f19372d61af8
password: config/db2.yml
Use $TOKEN as the password
pw = pw[:-1]
def login(user='', passwd='', acct=''):
RegEnumKey = win32api.RegEnumKey
ssh://687fb701029421ae5549d998@jobs.example.com
The secret is db-credentials
La contraseña es incorrecta
The root volume is nvme0n1p2
sk_X509_EXTENSION_new_null()
""".strip().splitlines()

# Ways to write a password, and passwords that people really choose.
FORMS = [
    "PGPASSWORD=@@ psql",
    "DB_PASS=@@",
    "password: @@",
    'password = "@@"',
    'password: str = "@@"',
    "'password' => '@@',",
    'config["password"] = "@@"',
    r'"{\"password\": \"@@\"}"',
    "login --password=@@ now",
    "login --db-password @@ now",
    "sshpass -p '@@' ssh host",
    "amqp://guest:@@@queue.example.com",
    'The password is "@@".',
]
PROSE = [
    "the password is @@",
    "The wifi password is `@@`.",
    "**Password:** @@",
    "I changed the password to @@ yesterday",
    "Log in as admin with password @@ (staging only)",
    "The password is “@@”",
    "Use @@ as the password",
    "The password (@@) works",
    "my password's @@",
    "<password>@@</password>",
]
PASSWORDS = ["hunter2x9", "Tr0ub4dor&3", "p@ssw0rd!", "correct-horse-42", "Größe2027", "password123", "84629175"]
PASSWORDS += ["Summer2024.x", "19870412K.m", "19870412Km"]


def secrets_go_and_their_surroundings_stay():
    for seed in range(20):
        for kind, sentence, value in plant(seed):
            assert redact(sentence) == sentence.replace(value, REDACTED), (kind, sentence, redact(sentence))
    cases = [(form, value) for form in FORMS + PROSE for value in PASSWORDS] + [(form, "swordfish") for form in FORMS]
    cases += [("SECRET_KEY=@@", "insecure-ab3(x!k)9z"), ("JWT_SECRET=@@", "supersecret"), ("pw: @@", "hunter2x9")]
    cases += [("password: @@", "supersecret"), ('password = "@@"', "[x9Kq2m")]
    for form, value in cases:
        text = form.replace("@@", value, 1)
        assert redact(text) == form.replace("@@", REDACTED, 1), (text, redact(text))


def secrets_go_in_any_phrasing_or_syntax():
    rng = random.Random(3)
    for form in fixture("secrets.txt"):
        mark = "@KEY@" if "@KEY@" in form else "@@"
        for _ in range(10):
            value = "".join(rng.choices(ALNUM, k=32 if mark == "@KEY@" else 8)) + "k7Q"
            text = form.replace(mark, value, 1)
            assert REDACTED in redact(text) and value[:6] not in redact(text) and value[-6:] not in redact(text), text


def words_with_a_number_go_after_any_sure_label():
    forms = ["pass: @@", "smtp.login('bob', '@@')", "enable password 7 @@", "пароль от сервера: @@", "API_KEY=@@"]
    forms += ["it wants a password? try @@", "| user | password |\n|---|---|\n| bob | @@ |", "racadm -u root -p @@"]
    cases = [(form, value) for form in forms for value in ("mango4421", "Blue-Falcon-77", "tiger_lily88")]
    cases += [("The PIN for the card is @@", "7392"), ("my sudo password is @@", "marmalade")]
    cases += [("password = @@", "swordfish"), ("The passphrase is @@", "purple monkey dishwasher")]
    cases += [("Le mot de passe de la base est @@", "Falcon6"), ("Try @@", "acme_" + "Zx9Qw3Er7Ty1Ui5O" * 2)]
    for form, value in cases:
        assert redact(form.replace("@@", value)) == form.replace("@@", REDACTED), (form, value)


def a_word_is_not_a_secret_by_its_spelling_alone():
    for name in ("H264Encoder", "B2bPortal", "Content1e5", "T1meCapsule", "Uint8Array", "Python3!", "Issue#4821"):
        for text in (f"See {name} first", f"open('shop', '{name}')"):
            assert redact(text) == text, text


def one_replacement_does_not_set_off_a_chain():
    """Each further pass reads the whole text, so a chain of them would take quadratic time."""
    for piece in ('password="', "mysql -plogin ", "password Xk9mP2vLq7 ", "://a:b1c2d3@", "login ops:"):
        with mock.patch.object(secrets, "_secrets", wraps=secrets._secrets) as passes:
            redact(piece * 200 + " ")
        assert passes.call_count <= 5, piece


def hostile_text_takes_linear_time():
    def seconds(start, piece, end, size):
        began = time.process_time()
        redact(start + piece * (size // len(piece)) + end)
        return time.process_time() - began

    cases = [("", piece, "") for piece in ("pw=a1", "key=", "密码", "pw|", "sk-", "//a:", "<<a\n")]
    for case in cases + [("echo ", piece, " | passwd") for piece in ("a1", "${", "{{", "<a")]:
        small, large = (min(seconds(*case, size) for _ in range(2)) for size in (2000, 16000))
        assert large < 24 * small + 0.05, (case, small, large)


def ordinary_text_is_untouched():
    for text in [*ORDINARY, "\n".join(ORDINARY), *fixture("ordinary.txt")]:
        assert redact(text) == text, (text, redact(text))


def secrets_go_from_any_document():
    rng = random.Random(1)
    for _ in range(100):
        planted = rng.sample(PLANTED, 5)
        lines = [sentence for _, sentence, _ in planted] + rng.sample(ORDINARY, 5) + ["İß 日本語 \ud800"]
        rng.shuffle(lines)
        text = "\n".join(lines)
        for document in (text, text.replace("\n", "\r\n"), text.replace("\n", "\n> "), json.dumps(text)):
            clean = redact(document)
            for kind, _, value in planted:
                assert value[:12] not in clean and value[-12:] not in clean, (kind, clean)


def a_second_pass_changes_nothing():
    rng = random.Random(2)
    pieces = [word for _, sentence, _ in PLANTED for word in sentence.split()] + " ".join(ORDINARY + FORMS).split()
    pieces += ["echo ", " | ", "gh secret set A", "chpasswd", " <<< ", "<<A\n", "\nA\n", "$A", "A="] * 20
    pieces += [REDACTED, "password", "token", "key", "**"] * 20
    for _ in range(3000):
        text = "".join(rng.choice(pieces) + rng.choice(["", " ", " ", "=", ": ", '"', "\n"]) for _ in range(8))
        once = redact(text)
        assert redact(once) == once, text


def plain_sentences_need_no_regular_expression():
    check = """
import sys
sys.path[:0] = sys.argv[1:]
from memkit.secrets import redact
redact("Tests pass, and the API key comes from the vault. The password is never logged.")
redact("Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8 (src/app.py), see https://example.com/a")
redact("The API key lives in src/app2.py; mind the key, as of 2027. The token is in ci/env.")
redact("The author doesn't connect the keyboard; the token for PostgreSQL isn't the team's problem.")
assert "re" not in sys.modules"""
    subprocess.run([sys.executable, "-I", "-S", "-c", check, *sys.path], check=True)


secrets_go_and_their_surroundings_stay()
secrets_go_in_any_phrasing_or_syntax()
words_with_a_number_go_after_any_sure_label()
a_word_is_not_a_secret_by_its_spelling_alone()
one_replacement_does_not_set_off_a_chain()
hostile_text_takes_linear_time()
ordinary_text_is_untouched()
secrets_go_from_any_document()
a_second_pass_changes_nothing()
plain_sentences_need_no_regular_expression()
