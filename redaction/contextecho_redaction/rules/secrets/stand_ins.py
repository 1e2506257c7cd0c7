"""What stands where a secret would, and is none: a reference, a type, a dummy, a label, or code."""

from __future__ import annotations

from functools import lru_cache

from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import has
from contextecho_redaction.rules.rows import either
from contextecho_redaction.rules.secrets.names import KEY_WORDS, MENTION, PASSWORD_WORDS, mentions_a_secret, words_of
from contextecho_redaction.text.spans import PLACEHOLDER
from contextecho_redaction.words.lexicon import is_known, is_wordy, looks_random, word_list

_MASK = r"(?i)x{6,}|0{12,}|\*{3,}|•{3,}|placeholder|redacted|masked"
_KEYWORD_OR_TYPE = "(?i)^" + either(
    r"\W*|null|none|nil|true|false|yes|no|on|off|undefined|required|optional|hidden|masked|empty|n/?a|tbd|todo",
    r"not[ _-]?set|unset|include|omit|same-origin|inherit|auto|default|value|test|dummy|fake|sample|foo|bar|foobar",
    r"(?:str|string|text|bytes|bool|boolean|object|any|number|(?:n?var)?char(?:\(\d+\))?)[?!]?",
    r"latin-?1|cp125\d|utf-?\d\d?(?:-?[lb]e)?|iso-?8859-\d+|pkcs[#-]?\d\d?|(?:[a-z]{1,8}\d?-){1,4}sha-?\d{1,3}",
    r"[a-z_]+(?::[\w,]+)?(?:\|[a-z_]+(?::[\w,.]+)?)+",  # rules of validation
) + "$"  # fmt: skip
_DUMMY = "(?i)" + either(
    r"^\W*(?:your|insert|enter|replace|put|paste|dummy|fake)(?:[ _-]|api|pass|key|token|secret)",
    r"^your[a-z_]{0,40}(?:key|token|secret|password)$|^(?:some|any?)[_-](?:[a-z]+[_-])?random[_-](?:string|value|text)$",
    r"change[ _-]?(?:me|it|this)|[_-]here\W*$|^\[\w+\]$|^\([a-z ]+\)$|^&(?:lt|#x3c);",
    r"^(?:[a-z]+-)?(?:test|fake|dummy|mock)-(?:[a-z]+-)?\d{1,4}$",
    r"^(.)\1+$|^[\w-]{0,12}(?:\.{3}|…)$|(?:^|[_-])x{3,}$",  # masked or cut
    r"\[[^\]]{0,60}(?:a-z|0-9|\\x\d\d)[^\]]{0,99}\]",  # a pattern for one
)
_REFERENCE = either(
    r"^\$[A-Z][A-Z0-9_]*$|^\$\d$|^([%@!])[A-Za-z_]\w*\1$",  # a variable
    r"\$[{(]|\{\{|^#?\{[\w.\[\]'\"!:()]*\}|^<[^<>]*>?$|<%|\{\w+\}|^(?:%\(?\w*\)?[sdrv]\W?)+$",  # a template
    r"^(?:op|vault|arn|file|env|ssm|keyring):|^https?://",  # a store
    r"^(?:~|\.{1,2}|[A-Z]:)?[/\\][\w.-]+[/\\]|^\./|^[\w/.-]+\.(?:pem|key|json|txt|ya?ml|env|crt|p12)$",  # a file
    r"^[#.]?[a-z-]*\[[\w-]+\*?=.*\]$|^[#.][a-z_-]*(?:pass|pwd|login)[a-z _#.>-]*$",  # a selector of the field
    r"^(?:[a-z]+\.){2,}[A-Z][A-Za-z$]+@[0-9a-f]{6,8}$|^[A-Za-z]*Token\{[0-9a-f]{6,8}$",  # an object, as Java prints it
    r"^\\[nrtsdwbx]|[\ue000-\uf8ff]",  # an escape, or a client's own markup
)
_OF_A_DUMMY = frozenset(
    "my the a an our some any new old your super very top really not real no so strong weak secure insecure safe long "
    "short good bad wrong right correct incorrect valid invalid same different other another random plain current "
    "success failure failed changed change forgot confirm enter show hide required match mismatch is in of to for".split()
)
_YOURS = either(
    r"(?:[ie]l[ _-]|la[ _-])?(?:votre|vos|ton|ta|tus?|sus?|seu|sua|teu|tu[ao]|deine?|ihre?|jouw|uw|tw[oó]je?|din|ditt)[ _-]",
    r"(?:ваш|тво)\w{0,2}[ _-]|你的|您的|あなたの|ここに|여기에",
)
_HERE = r"[ _-](?:aqu[ií]|ici|hier|qui|tutaj|здесь|сюда)$"
_A_SECRET = rf"{MENTION}|{KEY_WORDS}|\b(?:api|cl[eé]f?|chave|chiave|schl(?:ü|ue)ssel|sleutel|klucz|geheim\w*|segredo)\b"
_OF_A_TEST = frozenset("test testing fake dummy mock example sample demo wrong invalid".split())
_OF_A_LABELS_NAME = frozenset(
    "no not check warn warning forgot forgotten enter show hide change reset invalid wrong incorrect missing empty "
    "error errors err label labels msg message messages hint placeholder title button btn prompt repeat retype".split()
)
_OF_A_MESSAGE = "(?i)\\b" + either(
    r"must|should|cannot|can't|please|enter|required|optional|invalid|incorrect|wrong|missing|empty|blank|least",
    r"characters|too (?:short|long|weak|common)|match|leave|not set|your|used (?:to|for|by)",
) + r"\b"  # fmt: skip
_CAPTION = r"^(?:\p{Lu}\p{Ll}*+(?!\w)|\p{Lo})(?:[\p{L}\p{M}\p{P} ]| \d+ )*$"
_STATES = frozenset(
    "wrong right correct incorrect invalid valid empty blank weak strong short long same different set sent kept lost "
    "gone fine good bad okay safe unsafe secure insecure secret private public unknown known shown hidden given taken "
    "stolen written chosen broken forgotten mandatory necessary temporary present absent there here never always now "
    "missing enough still also just only already plain clear random unique complex simple stale too not below above redacted".split()
)


def is_dummy(token: str) -> bool:
    """A token that was made up or masked. If a long random part is left beside the mask, it is neither."""
    if has(r"EXAMPLE|(?i:your[_-]|abcdefghij|1234567890ab)|(?<![A-Za-z0-9])(?i:example)(?![A-Za-z0-9])", token):
        return True
    return has(_MASK, token) and not is_half_masked(token)


def is_half_masked(token: str) -> bool:
    pieces = compiled(_MASK).split(token)
    return len(pieces) > 1 and any(map(looks_random, compiled(r"[A-Za-z0-9]{16,}").findall(" ".join(pieces))))


@lru_cache(maxsize=4096)
def is_stand_in(value: str, name: str = "") -> bool:
    """`name` is that of the slot, which a dummy often repeats."""
    if PLACEHOLDER.search(value) or has(_KEYWORD_OR_TYPE, value) or has(_DUMMY, value) or is_dummy(value):
        return True
    if has(_REFERENCE, value):  # random text can hold a template's brackets, or start like a path, by chance
        return not (has(r"^/[\w+/=]+$|^(?=\S*[!#%^&*]\S*[~|`;^])(?![$<{]).{40,}$", value) and looks_random(value, 12))
    if variable := compiled(r"[$@%&*!:]([A-Za-z_][\w.:]*)").fullmatch(value):
        return is_variable(variable[1]) or has(r"^\$[a-z]+(?:[_.:][A-Za-z_]+)+$", value)
    return _only_names_a_secret(value, name) or says_it_is_none(value)


def says_it_is_none(value: str) -> bool:
    return _says_what_to_put(value) or _says_it_is_made_up(value)


def _says_what_to_put(value: str) -> bool:
    """`your_key_here` in other languages."""
    asks = has(rf"(?i)^{_YOURS}|{_HERE}", value) and has(r"^[\p{L}_ -]+$", value) and not has(r"[a-z][A-Z]", value)
    return asks and has(rf"(?i){_A_SECRET}", compiled(r"[_-]").sub(" ", value))


def _says_it_is_made_up(value: str) -> bool:
    """`the-wrong-passphrase-1234`, `local-api-key-12345`: words that speak of a secret, and digits that nobody drew."""
    said = compiled(r"(?P<words>(?:[a-z]+[_-]){2,})(?:0?123\d{0,7}|(\d)\2{2,})").fullmatch(value)
    if not said or not mentions_a_secret(said["words"]) or not all(map(is_known, words := words_of(said["words"]))):
        return False
    denies = has(r"wrong|invalid|incorrect|fake|dummy|not[_-](?:\w+[_-])?real", value)
    return denies or ("key" in words and "secret" not in words and all(map(is_code_word, words)))


def is_variable(identifier: str) -> bool:
    """Named as programmers name things: `db_pass`, `newValue` and `p2` are; `Sunshine1` and `admin123` are not."""
    if has(r"^[^_.]*\d\d$|^[A-Z][^_.]*\d$", identifier) and identifier.lower() not in word_list("code"):
        return False
    if looks_random(identifier, 12) and not is_wordy(identifier) and has(r"\d", identifier):
        return False
    words = words_of(identifier)
    return len(identifier) < 4 or mentions_a_secret(identifier) or 2 * sum(map(is_code_word, words)) > len(words)


def is_code_word(word: str) -> bool:
    return len(word) < 3 or word.lower() in word_list("code")


def _only_names_a_secret(value: str, name: str) -> bool:
    """`wrong-password`, `auth/RESET_PASSWORD`, `MySecretKey`; and `postgres` in `POSTGRES_PASSWORD`."""
    if not has(r"^[\p{L}_./:-]+$", value) or not (words := words_of(value)):
        return False
    if len(words) == 1 and words[0] in words_of(name):
        return True
    if not mentions_a_secret(value):
        return False
    plain = {*_OF_A_DUMMY, *_OF_A_TEST, *words_of(name)}
    unexplained = " ".join(word for word in words if not is_code_word(word) and word not in plain)
    rest = compiled(rf"(?:{PASSWORD_WORDS}|{MENTION})(?:e?s)?").sub(" ", unexplained).split()  # mypassword
    return (value.isupper() and "_" in value) or all(is_code_word(word) or word in plain for word in rest)


def says_it_is_a_test(value: str) -> bool:
    """`TestPass123!` and `test123`. Such a password may still open a real staging server."""
    what_of = r"[_-]?(?:user|admin)?[_-]?(?:pass(?:word)?|pwd|secret)\W?\d*"
    return has(rf"(?i)^{either(*sorted(_OF_A_TEST))}(?:{what_of}|123)\W?$", value)


def is_label(value: str, name: str = "") -> bool:
    """Words for a reader, as in a translation file or a form's error."""
    if not has(r"\p{L} \S|\S \p{L}|^\P{ASCII}+$", value) or has(r"\p{LC}\d|\d\p{LC}{2}", value):
        return False
    return (
        has(rf"(?i){PASSWORD_WORDS}|{KEY_WORDS}|机密|\b(?:secret|token|key)s?\b|[:：.。?？…]\s*$", value)
        or has(_OF_A_MESSAGE, value)
        or not _OF_A_LABELS_NAME.isdisjoint(words_of(name))
    )


def is_among_translations(text: str, start: int, end: int) -> bool:
    """Whether a value reads as a caption, and so do nearly all the values around it."""
    around = compiled(r"""[:=>] *["']([^"'\n]{2,200})["']""").findall(text, max(0, start - 500), end + 500)
    captions = sum(has(_CAPTION, value) for value in around)
    return has(_CAPTION, text[start:end]) and captions >= max(5, 0.9 * len(around))


def is_state(word: str) -> bool:
    """What a password can be said to be: `missing`, `expired`, `URL-encoded`."""
    last = word.lower().rpartition("-")[2]
    return last in _STATES or (
        last.endswith("ed") and (is_known(last[:-2]) or is_known(last[:-1]) or is_known(last[:-3]))
    )


def describes(word: str) -> bool:
    """Likely a verb or an adjective, by its ending."""
    return is_state(word) or has(
        r"(?i)\w{3}(?:ing|ly|ive|[ai]ble|al|ous|less|ful|ent|ory)$|-(?:only|use|safe|free)$", word
    )


def is_code(value: str) -> bool:
    """An unquoted value that is an expression."""
    if has(r"^(?:![01]|null|true|false)[,;)}]|^\d+<<\d+$|^0x[0-9a-fA-F]{1,16}U?L{1,2}$|^\$\w+->\w", value):
        return True
    if has(r"^[&*]?(?:\w*_\w*|[a-z]\w{0,3}(?:en|de)code)\((?:[A-Za-z_]{2}|\)|$)|^\(\w+\*\)\w+$", value):
        return not has(r"[!@#%^~$]", value)
    if has(r"^[&*]?[(\[{]|^-?\d{1,3}(?:\.\d+)?$|^\d+\.\d+$|^0x\w{1,4}$", value):
        return not has(r"^\W\w*[^\w\s,.:'\"()\[\]{}]\S{5}", value)
    if has(r"^[&*!]?[A-Za-z_][A-Za-z_\d]*(?:(?:[?!]?\.|::|->)[A-Za-z_$#][\w$]*)+(?:$|[!?(\[<,;)])", value):
        return not (looks_random(path := value.partition("(")[0], 20) and has(r"\d", path))
    call = compiled(r"^[&*!]?(?P<name>[A-Za-z_]+\d{0,3}(?:_\w*|[A-Z][A-Za-z]{3,})?)!?[(\[<]").match(value)
    return (
        call is not None
        and not has(r"[@#%^~]", value)
        and (is_wordy(call["name"]) or not has(r"^[A-Z][a-z]+\d*\W+\d", value))
    )
