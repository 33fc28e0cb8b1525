"""Finds the words that say a secret may be near: its label in any language, a login, or a program that takes one."""

from collections.abc import Iterator

# The cues of each kind. One may end a longer name, as in PGPASSWORD or createUser.
_WORDS = {
    "password": "password,passwords,passwort,passord,passwd,passphrase,passcode,passe,psk,mdp,kennwort,wachtwoord,senha"
    ",heslo,salasana,contraseña,hasło,lösenord,şifre,şifresi,jelszó,mật khẩu,парол,пароль,пароля,паролем,κωδικός"
    ",סיסמה,المرور,पासवर्ड,密码,密碼,口令,パスワード,暗証番号,пасс,패스워드,비밀번호,비번,암호",
    "pass": "pass,pw,pwd,psw,clave,parola",
    "pin": "pin,pin code",
    "secret": "secret,secrets,salt",
    "token": "token,bearer,authorization,unseal,recovery code,backup code,密钥,秘钥,令牌,токен,ключ,トークン,토큰",
    "key": "key,clé,encrypt,sid,sessid,sessionid,_pat,appid",
    "cookie": "cookie",
    "login": "auth,authenticate,cred,creds,credential,credentials,login,log in,logon,sign in,user,username,admin,root"
    ",connect,connection,identified by,wifi,wi-fi,wlan,ssid,network,vnc,vpn,unlock,protected,encrypted,send,sendline"
    ",securestring,sql,jwt,bcrypt,snmp,community,tacacs,radius-server,isakmp,ospf,alias set,literal, -u, /u,логин,账号",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split(",")}
# Each search costs time, so one for a word also serves the longer words that start with it, the longest first.
_STEMS: dict[str, list[str]] = {}
for _word in sorted(_KINDS):
    _STEMS.setdefault(next(_word[:end] for end in range(99) if _word[:end] in _KINDS), []).insert(0, _word)
_ASCII = [*filter(str.isascii, _STEMS)]
_FOREIGN = {stem: max(stem) for stem in _STEMS if not stem.isascii()}  # a rare letter is found faster
# Only these may label a plain word. The others are looked for only if some word mixes letters and digits.
_ALWAYS = ["pass", "pw", "pin", "psk", "secret", "token", "key", "auth", "bearer", "senha", "kennwort", "wachtwoord"]
_CLASSES = bytes(48 if 47 < byte < 58 else 97 if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_PUNCTUATION = str.maketrans("", "", ".,;:?!()[]`_/-")


def cues(text: str, lower: str) -> Iterator[tuple[str, int, int]]:
    """Gives the kind, the start and the end of each cue that may have a value."""
    foreign = [] if text.isascii() else [stem for stem, letter in _FOREIGN.items() if letter in lower]
    for stem in filter(lower.__contains__, (_ASCII if _is_mixed(text) else _ALWAYS) + foreign):
        at = -1
        while (at := lower.find(stem, at + 1)) >= 0:
            word = next(word for word in _STEMS[stem] if lower.startswith(word, at))
            kind, end, before, after = _KINDS[word], at + len(word), text[max(0, at - 60) : at], text[at : at + 140]
            goes_on = word.isascii() and "a" <= (lower if kind == "login" else text)[end : end + 1] <= "z"
            if not goes_on and (_is_mixed(after) if kind == "login" else _may_have_value(kind, before, after)):
                yield kind, at, end


def _is_mixed(text: str) -> bool:
    """Says whether some word of the text has both letters and digits."""
    classes = text.encode(errors="replace").translate(_CLASSES, b"=._-+!@#$%^&*")
    return b"a0" in classes or b"0a" in classes


def _may_have_value(kind: str, before: str, after: str) -> bool:
    """Says whether more than prose stands around a label."""
    label, _, rest = after.partition(" ")
    if before.endswith(("-", "_")) or rest.startswith(tuple("=:?|")) or any(mark in label for mark in "=:>\"'`"):
        return True
    said = rest.partition("\n")[0].partition(". ")[0].partition(",")[0].replace("type ", "is ").partition("is ")[2]
    if kind in ("password", "pin") and said and (said[0] in "\"'0123456789" or " " not in said):
        return True  # a quotation, a number or a clause's last word
    # The value may come first, as in "use VALUE as the password".
    around = before + after if any(map(before[-30:].__contains__, (" as ", " is ", " for "))) else after
    for word in around.replace("n't", "").replace("'s ", " ").split():
        if len(word) >= 5 and not (len(word) < 20 and word.isalpha() and word[1:].islower()):
            letters = word.translate(_PUNCTUATION)
            is_plain = letters.isalpha() and (word.isupper() or sum(map(str.isupper, letters[1:-3])) < 2)
            if len(letters) >= 20 or not (is_plain or len(letters) < 5 or ("/" in word and word.islower())):
                return True
    return False
