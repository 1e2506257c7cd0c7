"""What a name says of its value: `DB_PASSWORD` promises a password, `cache_key` nothing."""

from __future__ import annotations

from enum import Enum
from functools import lru_cache

from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.words.lexicon import is_known, parts, word_list

PASSWORD_WORDS = either(
    "password|passwd|passphrase|passcode|passwrd|pswd|passwort|kennwort|wachtwoord|lösenord|passord|adgangskode",
    "contraseña|contrasena|senha|mot de passe|motdepasse|salasana|hasło|haslo|heslo|jelszó|parola|şifre|Şifre|sifre",
    "пароль|Пароль|密码|密碼|口令|パスワード|비밀번호|패스워드|암호|mật khẩu|kata sandi|รหัสผ่าน|סיסמה|كلمة المرور|पासवर्ड",
    "κωδικός|Κωδικός",
)
KEY_WORDS = "密钥|秘钥|令牌|トークン|токен|ключ|토큰"
MENTION = rf"(?i:pass|pwd|psw|pw\b|secret|token|key|cred|auth|hash|clave|{PASSWORD_WORDS})"


class SlotKind(Enum):
    """What a name promises, and so how odd its value must look."""

    PASSWORD = "a person may have chosen it, so any literal counts"
    SHORT = "a password, unless the name means something else (`pass`, `pwd`, `pin`): single words do not count"
    TOKEN = "a machine made it: words do not count"
    NEAR = "the name goes on after `password`: only a random value, or one coined as passwords are, counts"
    MAYBE = "only a long random value counts"


_QUALIFIERS = frozenset(
    "prod production dev development staging stage live test local old new current backup value val raw plain text "
    "str string hash b64 base hex enc encoded encrypted confirm confirmation again default admin root is data "
    "content pem primary secondary replica".split()
)
_ABOUT = frozenset(
    "id ids name names file path dir url uri endpoint type kind count length len size limit index field label "
    "header prefix suffix pattern regex format ttl timeout expiry expires at policy arn ref version sha digest "
    "fingerprint checksum etag commit address".split()
)
_NOT_SECRET = frozenset(
    "public pub publishable cache primary foreign sort partition idempotency object row lookup query page next "
    "continuation pad eos bos unk cancellation site host gpg react dedupe dedup".split()
)
_KEY_OWNERS = frozenset(
    "api access secret private priv auth account app client encryption signing master license licence service "
    "subscription session shared ssh deploy admin consumer hmac jwt aes crypto webhook server write preshared".split()
)
_LOGINS = frozenset(
    "db database sql mysql pg postgres mongo redis rabbit mqtt ldap smtp imap mail email ftp sftp ssh vpn wifi proxy "
    "user admin root login auth account sudo become keystore".split()
)
_RUN_TOGETHER = r"requirepass|masterauth|rootpw|bindpw|storepass|keypass|sshpass"
_NAME_A_STORE = frozenset("existing pull tls modified".split())
_VAGUE = frozenset(
    "key keys salt pepper sig signature sid sess session cookie jwt bearer pat license licence hmac assertion".split()
)
_OTHER_PASSES = frozenset("status result state color colour render compiler check first second next last".split())


def words_of(name: str) -> list[str]:
    return [word.lower() for word in parts(name) if not word.isdigit()]


@lru_cache(maxsize=8192)
def slot_kind_of(name: str) -> SlotKind | None:
    words = words_of(name)
    if "for" in words[1:] and _NOT_SECRET.isdisjoint(words):  # password_for_replica
        words = words[: words.index("for", 1)]
    while len(words) > 1 and words[-1] in _QUALIFIERS:
        words.pop()
    if not words:
        return None
    last, owners = words[-1], set(words[-3:-1])
    if last == "secret" and owners & _NAME_A_STORE:
        return SlotKind.MAYBE
    if has(rf"(?:{PASSWORD_WORDS}|{_RUN_TOGETHER}|secret|mnemonic|^psk)$", last):
        return SlotKind.PASSWORD
    if has(r"(?:pass|pwd?|psw|passw|pword|mdp)$", last) and (owner := last.rpartition("p")[0]) in {
        "",
        "m",
        "md",
        "my",
        *_LOGINS,
    }:
        setting = name.isupper() and "_" in name and not owners & _OTHER_PASSES
        return SlotKind.PASSWORD if setting or _LOGINS & {owner, *owners} else SlotKind.SHORT
    if last in ("pin", "otp", "totp", "cvv", "cvc"):
        return (
            SlotKind.SHORT if not owners or owners & {"card", "sim", "user", "account", "security", "admin"} else None
        )
    if owners & _NOT_SECRET or (last in _ABOUT and words[-2:] not in (["secret", "id"], ["session", "id"])):
        return None
    if has(rf"(?:token|apikey|accesskey|secretkey|privatekey|authkey|credentials?|{KEY_WORDS})$", last):
        return SlotKind.TOKEN
    if last == "key" and "secret" in owners:
        return SlotKind.PASSWORD
    if (last == "key" and (owners & _KEY_OWNERS or (owners and name.isupper()))) or last in ("auth", "creds"):
        return SlotKind.TOKEN
    if words[-2:] == ["secret", "id"] or has(r"(?:sessionid|sessid)$", last):
        return SlotKind.TOKEN
    if has(PASSWORD_WORDS, joined := "".join(words)):
        return SlotKind.NEAR
    return SlotKind.MAYBE if last in _VAGUE or has(r"secret|token|apikey|bearer|signing$", joined) else None


def mentions_a_secret(text: str) -> bool:
    """As the names of variables that hold one do: `dbpass` and `newKey`, but not `compass` or `monkey`."""
    return has(MENTION, text) and any(
        has(MENTION, word) and (has(f"^{MENTION}(?:e?[sd])?$", word) or word in word_list("code") or not is_known(word))
        for letters in words_of(text)
        for word in taken_apart(letters) or [letters]
    )


@lru_cache(maxsize=4096)
def taken_apart(letters: str) -> tuple[str, ...]:
    """The words of `tigerlemonotter`, or none."""
    if is_known(letters) and len(letters) > 3:
        return (letters,)
    for cut in range(min(12, len(letters) - 4), 3, -1) if len(letters) < 100 else ():
        if is_known(letters[:cut]) and (rest := taken_apart(letters[cut:])):
            return (letters[:cut], *rest)
    return ()


def is_about(name: str) -> bool:
    """Of a fact about a secret, such as its id or its file."""
    words = [word.lower() for word in parts(name)]
    return bool(words) and (words[-1] in _ABOUT or not _NOT_SECRET.isdisjoint(words))
