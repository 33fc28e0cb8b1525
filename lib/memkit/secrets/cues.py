"""Finds the words that say a secret may be near: its label in any language, a login, or a program that takes one."""

from .shapes import Spans

# The cues of each kind. One may end a longer name, as in PGPASSWORD or createUser.
_WORDS = {
    "password": "password,passwords,passwort,passord,passordet,passwd,passphrase,passcode,passe,psk,mdp,kennwort,senha"
    ",wachtwoord,pasword,seed phrase,recovery phrase,mnemonic,keymaterial,lozinka,kata sandi,adgangskode,heslo,salasana"
    ",contraseña,contrasena,hasło,haslo,lösenord,şifre,jelszó,mật khẩu,парол,пасс,κωδικός,סיסמה,المرور,كلمة السر"
    ",पासवर्ड,รหัสผ่าน,密码,密碼,口令,パスワード,暗証番号,패스워드,비밀번호,비번,암호,securestring,kodeord,kodeordet",
    "pass": "pass,pw,pwd,psw,pword,p/w,clave,parola,access code,key-string,pre-shared",
    "pin": "pin,pin code,door code,alarm code,gate code",
    "secret": "secret,secrets,salt,pepper,secreto,segredo,секрет",
    "token": "token,bearer,authorization,unseal,recovery code,backup code,backup codes,jeton,密钥,秘钥,令牌,токен,ключ"
    ",トークン,토큰",
    "key": "key,clé,schlüssel,chave,chiave,llave,sleutel,klucz,nyckel,anahtar,キー,키,encrypt,sid,sessid,sessionid,_pat"
    ",appid,?code,&code,license,nuget push,_api,signing,session=,fernet",
    "cookie": "cookie",
    "login": "auth,authenticate,cred,creds,credential,credentials,login,logins,log in,logged in,logging in,get in,logon"
    ",sign in,signin,user,username,admin,root,connect,connection,wifi,wi-fi,wlan,ssid,network,vnc,vpn,rdp,unlock,hmac"
    ",protected,encrypted,send,sendline,sql,mysqli,jwt,bcrypt,snmp,community,tacacs,radius-server,isakmp,ospf,alias set"
    ",literal, -u, /u,sequelize,pdo,ldap,_bind,ftp,smtp,keystore,pfx,decrypt,encrypt_string,setuser,account,http-basic"
    ",identified by,zugang,zugangsdaten,usuario,credenciales,credenciais,identifiants,логин,账号",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split(",")}
_ASCII = [*filter(str.isascii, _KINDS)]
_FOREIGN = {word: max(word) for word in _KINDS if not word.isascii()}  # each with one letter to test first
# Only these may label a plain word. The others are looked for only if some word mixes letters and digits.
_STEMS = ("pass", "pw", "pin", "psk", "secret", "token", "key", "auth", "bearer", "senha", "kennw", "wacht", "mnemonic")
_ALWAYS = [word for word in _ASCII if word.startswith(_STEMS) or word.endswith((" code", " phrase"))]
_CLASSES = bytes(48 if 47 < byte < 58 else 97 if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))
_PUNCTUATION = str.maketrans("", "", ".,;:?!()[]`_/-")


def by_cues(text: str, lower: str) -> Spans:
    """Yields the spans of the secrets that stand near a cue."""
    foreign = [] if text.isascii() else [word for word, letter in _FOREIGN.items() if letter in lower]
    for word in filter(lower.__contains__, (_ASCII if _is_mixed(text) else _ALWAYS) + foreign):
        kind, at = _KINDS[word], lower.find(word)
        read: dict[str, int] = {}
        while at >= 0:
            end = at + len(word)
            goes_on = word.isascii() and "a" <= (lower if kind == "login" else text)[end : end + 1] <= "z"
            before, after = text[max(0, at - 60) : at], text[at : at + 140]
            if not goes_on and (_is_mixed(after) if kind == "login" else _may_have_value(kind, before, after)):
                from .labels import by_cue

                yield from by_cue(text, kind, at, end, read)
            at = lower.find(word, end)


def _is_mixed(text: str) -> bool:
    """Says whether some word of the text has both letters and digits."""
    classes = text.encode(errors="replace").translate(_CLASSES, b"=._-+!@#$%^&*")
    return b"a0" in classes or b"0a" in classes


def _may_have_value(kind: str, before: str, after: str) -> bool:
    """Says whether the text around a label could hold a value, rather than only ordinary words."""
    label, _, rest = after.partition(" ")
    if before.endswith(("-", "_")) or rest.startswith(tuple("=:?|")) or any(mark in label for mark in "=:>\"'`"):
        return True
    clause = rest.partition("\n")[0].partition(". ")[0].partition(",")[0].split()
    is_said = "phrase" in label or clause[-2:-1] in (["is"], ["type"], ["still"]) or clause[-1:] in (["lol"], ["btw"])
    if kind in ("password", "pin") and (is_said or any(word[0] in "\"'0123456789" for word in clause[1:])):
        return True
    # The value may come first, as in "use VALUE as the password".
    around = before + after if any(map(before[-30:].__contains__, (" as ", " is ", " for ", "'s the "))) else after
    for word in around.replace("n't", "").replace("'s ", " ").split():
        if len(word) >= 5 and not (len(word) < 20 and word.isalpha() and word[1:].islower()):
            letters = word.translate(_PUNCTUATION)
            is_plain = letters.isalpha() and (word.isupper() or sum(map(str.isupper, letters[1:-3])) < 2)
            if len(letters) >= 20 or not (is_plain or len(letters) < 5 or ("/" in word and word.islower())):
                return True
    return False
