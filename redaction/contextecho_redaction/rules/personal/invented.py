"""The names, addresses and numbers that forms, guides and tests make up, in several languages."""

from __future__ import annotations

from contextecho_redaction.rules.base import Match, before, has
from contextecho_redaction.rules.rows import either

YOUR = r"your|my|tu|su|mi|seu|sua|teu|meu|minha|votre|ton|mon|deine?|ihre?|meine?|tuo|tua|jouw|uw|tw[oó]j|vash|ваше?а?"
EXAMPLE = r"example|ejemplo|exemplo|exemple|esempio|beispiel|voorbeeld|przyk[lł]ad|пример"
A_BLANK = either(
    r"e?-?mail|name|user(?:name)?|address|company|domain|nombre|correo|usu[aá]rio|apellido|nome|empresa|dom[ií]nio",
    r"nom|pr[eé]nom|courriel|adresse|utilisateur|entreprise|domaine|vorname|nachname|firma|cognome|utente|naam|имя",
)
MADE_UP_DOMAIN = rf"(?:^|\.)(?:{EXAMPLE}|(?:{YOUR})-?{A_BLANK}|correo|dominio|empresa)(?:\.com?)?\.\w{{2,3}}$"
_NOBODY = either(
    r"doe|muster(?:mann|frau|stadt|firma|stra\w+e|weg)|fulan[oa]|mengan[oa]|[cs]icran[oa]|beltran[oa] de tal",
    r"pinco pallino|(?:ola|kari) nordmann|meikäläinen|lorem ipsum|anytown|张三|李四|王五|홍길동|山田 ?(?:太郎|花子)",
)
_IN_A_FORM = r"""(?i)(?:placeholder|hint_?(?:text)?|mask)["']? ?[:=] ?\{?["'`][^"'`]{0,12}$"""


def is_invented(text: str) -> bool:
    return has(rf"(?i)\b(?:{_NOBODY}|{EXAMPLE})\b|^(?:{YOUR})[ _]{A_BLANK}\b", text)


def is_invented_number(number: str) -> bool:
    digits = "".join(filter(str.isdigit, number))
    return len(set(digits)) < 3 or digits in "01234567890" or has(r"(\d)\1{6}$|12345678|98765432", digits)


def is_a_forms_hint(match: Match) -> bool:
    """It stands in an empty input, to show what to type."""
    return has(_IN_A_FORM, before(match, 40))
