"""A secret assigned to its name: in a shell, env, YAML, JSON, TOML, INI, a query string or code."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import GUTTER, Match, Rule, before, has
from contextecho_redaction.rules.rows import either, with_any_spacing
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.layouts import members, on_the_next_line, promise_of_members
from contextecho_redaction.rules.secrets.names import KEY_WORDS, PASSWORD_WORDS, SlotKind, slot_kind_of
from contextecho_redaction.rules.secrets.stand_ins import (
    is_among_translations,
    is_code,
    is_stand_in,
    is_state,
    is_variable,
)
from contextecho_redaction.rules.secrets.values import Syntax, found, is_coined, is_passphrase, weigh, weigh_by_shape
from contextecho_redaction.text.spans import DOUBTFUL, WEAK, Span
from contextecho_redaction.words.lexicon import is_wordy, looks_random

_STRONG = rf"{PASSWORD_WORDS}|{KEY_WORDS}|secret|token|api_?key|credential|mnemonic"
_WEAK = either(
    r"pass|pwd?|psw|passw|pword|mdp|psk|keys?|auth|creds|pat|pin|otp|cv[vc]|salt|pepper|sig|signature",
    r"sid|sess(?:ion)?_?(?:id)?|jwt|bearer|licen[cs]e|hmac|signing",
)
_FIRST_OF_TWO_WORDS = r"(?:API|[Aa]pi|[Aa]ccess|[Ss]ecret|[Pp]rivate|[Ll]icen[sc]e|[Aa]pp) (?=(?i:key|token|secret))"
NAME = rf"(?<![\w.-])(?P<name>(?:{_FIRST_OF_TWO_WORDS})?[\w.-]{{2,80}}+)"
_QUOTED = either(
    r"""(?:[bruf@]|\$)?(?P<quote>"{3}|'{3}|["'`])(?P<value>(?:\\.|(?!(?P=quote)).){1,2000}+)(?:(?P=quote)|$)""",
    r"[“‘„«「](?P<value>[^“”’»」\n]{1,200}+)[“”’»」]",
)
_BARE = r"""(?P<value>(?:[^\s"'`\\]|\\(?![nrt"'\s])){1,1000}+)"""
_WRAPPED = r"""(?:new |\[\])?(?P<call>[A-Za-z][\w.:]{0,60}+)\(\s{0,40}[bf]?(?P<quote>["'])(?P<value>[^\s"']{6,999}+)(?P=quote)"""
_ONLY_WRAPS = r"(?i)^(?:some|byte|string(?:::from)?|secret(?:str|string)?(?:::(?:new|from))?|crypt|md5|sha\d*|f)$"
_DECLARED = r"\[\d{0,4}\](?: PROGMEM)?| (?:[Aa][Ss] )?(?i:string)| \[\]byte"
_TYPE = rf"(?: ?: &?[A-Za-z][\w.\[\]<>| ']{{0,24}}?(?= =)|(?:{_DECLARED})(?= ?=)| \d(?=:)| \[[^\]\n]{{0,30}}\](?=:))?"
_OPERATOR = r"(?P<operator>=>|:{1,3}=|(?:[?.+]|\?\?|\|\|)=|[=!]==?|:-(?<=\$\{\w+:-)|<-|[:=])"
_ANCHOR = r"(?<=: )(?:&[\w-]{1,40}|!!\w{1,8}) (?=\S+\r?$)"  # of YAML


def after_a_name(following: str) -> tuple[str, ...]:
    """Triggers for anything that may name a secret, and what follows it."""
    return rf"(?i)(?:{_STRONG})[\w.-]*{following}", rf"(?i)(?:{_WEAK})(?:[_.-][a-z0-9]+|\d)?{following}"


def value_at(text: str, position: int) -> tuple[int, int, bool] | None:
    """The value that starts here: its range, and whether it is quoted."""
    if quoted := compiled(_QUOTED).match(text, position):
        return quoted.start("value"), quoted.end("value"), True
    if not (bare := compiled(_BARE).match(text, position)):
        return None
    value = bare["value"]
    if next_field := compiled(r"[;&,](?:amp;)?[\w .-]{1,30}=|&&|</|[。、「」]").search(value):
        value = value[: next_field.start()]
    value = value.rstrip(",;.")
    while value[-1:] in (")", "]", "}") and value.count(value[-1]) > value.count("([{"[")]}".index(value[-1])]):
        value = value[:-1].rstrip(",;")
    return (position, position + len(value), False) if value else None


def _assigned(match: Match) -> Iterator[Span]:
    name, text = match["name"], match.string
    if not (slot_kind := _slot_kind(match)):
        return
    if each := promise_of_members(name):
        yield from members(text, match.start(), match.end(), each)
    yield from on_the_next_line(text, match.end(), slot_kind)
    if not (place := value_at(text, match.end())):
        return
    start, end, quoted = place
    if quoted:
        yield from _quoted_value(match, slot_kind, start, end)
    elif text[start:end] in ("|", "|-", ">", ">-"):
        if line := compiled(rf" *\r?\n{GUTTER}(?P<value>\S+)\r?$").match(text, end):
            yield from found(line.start("value"), line["value"], weigh(line["value"], slot_kind, name=name))
    elif call := compiled(_WRAPPED).match(text, start):
        value = call["value"]  # of most calls it is the name of something: `getenv("DB_PASS")`
        if has(_ONLY_WRAPS, call["call"]):
            yield from found(call.start("value"), value, weigh(value, slot_kind, name=name))
        elif not is_passphrase(value):
            yield from found(call.start("value"), value, weigh_by_shape(value, slot_kind))
    elif not match["operator"].startswith(("==", "!=")):
        yield from _bare_value(match, slot_kind, start, end)


def _slot_kind(match: Match) -> SlotKind | None:
    if not (slot_kind := slot_kind_of(name := match["name"])):
        return SlotKind.MAYBE if name in ("code", "appid") and before(match, 1) in ("?", "&") else None
    ahead = match.string[max(0, match.start() - 120) : match.start()]
    if name.lower() == "key" and ahead.lower().endswith("public "):
        return None
    if ahead.endswith("${") and match.string.startswith(("?", "+"), match.end()):
        return None  # what the shell says if the variable is missing
    if ("arn:" in ahead or "::" in ahead) and has(r"arn:\S*:$|\w::$", ahead) and not has(r"[ =]", match[0].rstrip()):
        return None  # a part of the name of a resource
    if (
        slot_kind is SlotKind.SHORT
        and name[:2].lower() in ("pa", "pw")
        and has(r"(?i)\b(?:user|uid|login)\w*\W{1,4}\w", ahead)
    ):
        in_a_connection = ahead.rstrip().endswith(";") or match.string[match.end() : match.end() + 1] in "\"'"
        return SlotKind.PASSWORD if in_a_connection else slot_kind
    return slot_kind


def _quoted_value(match: Match, slot_kind: SlotKind, start: int, end: int) -> Iterator[Span]:
    value, name = match.string[start:end], match["name"]
    if has(r"^[\s,:)\]+;]", value) and has(r"[\"']", before(match, 80)):
        return  # the quote closes the string that holds the name: print("password: ", x)
    if match["operator"].startswith(("==", "!=")) and slot_kind is not SlotKind.PASSWORD and is_wordy(value):
        return
    if match.string[start - 1] == "`" and match["operator"] == ":" and has(r"^[\w.]+(?:\(.*\))?$", value):
        yield from found(start, value, weigh(value, slot_kind, Syntax.LINE, name))  # Markdown, which quotes code so too
        return
    if match.string[start - 2 : start] == "=`" and name.isupper():
        return  # a shell runs it
    evidence = weigh(value, slot_kind, name=name)
    if evidence is not None and is_among_translations(match.string, start, end):
        evidence = DOUBTFUL
    yield from found(start, value, evidence)
    if changed := compiled(rf"""["'] +(?:->|=>|→) +{_QUOTED}""").match(
        match.string, end
    ):  # as in a plan or an audit log
        yield from found(changed.start("value"), changed["value"], weigh(changed["value"], slot_kind, name=name))


def _bare_value(match: Match, slot_kind: SlotKind, start: int, end: int) -> Iterator[Span]:
    name, text = match["name"], match.string
    value, rest = text[start:end], text[end : end + 200].partition("\n")[0].rstrip()
    if has(r"^[\w-]+=[^=]", value) and has(r"(?i)cookie", name):
        return  # the cookie rule takes these apart
    syntax = _syntax(match, rest)
    if (
        slot_kind is SlotKind.PASSWORD
        and has(r"^(?: [a-z]{3,12}){2,23}$", rest)
        and _syntax(match, "") is not Syntax.CODE
    ):
        words = (value + rest).split()
        if (
            match["operator"] == ":"
            and is_passphrase("-".join(words[:6]))
            and 4 * sum(map(is_state, words)) <= len(words)
        ):
            value, syntax = value + rest, Syntax.LINE
    if (
        syntax is Syntax.LITERAL
        and is_code(value)
        and (has(r"[(\[{<]|^[\d.]+$", value) or is_variable(value) or not name.isupper())
    ):
        syntax = Syntax.LINE
    if (
        syntax is Syntax.CODE
        and has(r"^ (?:[-+*/%|&?=<>] |or |and |if |for |as )", rest)
        and has(r"^[A-Za-z_]+\d?$", value)
    ):
        return  # an expression goes on
    if slot_kind is SlotKind.SHORT and match["operator"] == ":" and _is_a_verdict(match, value, rest):
        return
    if value.startswith("(") and rest.startswith(" = "):
        return  # an assignment in brackets
    wordlike = has(r"^[\p{L}-]+$", value) and not is_passphrase(value) and not looks_random(value, 12)
    if syntax is Syntax.CODE and wordlike and has(r"^ \p{L}", rest):
        return  # a sentence: "password: must have eight letters"
    yield from found(start, value, weigh(value, slot_kind, syntax, name))


def _is_a_verdict(match: Match, value: str, rest: str) -> bool:
    """A test runner's `PASS:` is followed by a test's name or file, and often by more."""
    if match["name"] != "PASS":
        return bool(rest) and has(r"^[A-Z][a-z]+[A-Z]\w+$", value)
    a_test = has(r"(?i)^(?:test|check|spec)s?(?:[_/.-]|(?-i:[A-Z][a-z]+[A-Z_/]))|^[\w/-]+\.[a-z]{1,4}$", value)
    return a_test or before(match, 4) == "--- " or (has(r"^ [(\w]", rest) and not is_coined(value))


def _syntax(match: Match, rest: str) -> Syntax:
    """With no quotes, what is around a value must tell a literal from a variable. `rest` follows it on its line."""
    name, operator, ahead = match["name"], match["operator"], before(match, 60)
    starts_the_line = has(rf"^{GUTTER}(?:- +)?(?:\*\*)?$|^[\w./-]+[:-]\d+[:-] *$", ahead)
    ends_the_line = not rest or has(r"^\s+#", rest)
    if operator == ":-" or (operator == ":" and ahead.endswith("${")):
        return Syntax.LITERAL  # the default of a variable
    if operator == "=" and not has(r"\s=", match[0]):
        setting = has(r"^[A-Z\d]+$|[A-Z]_[A-Z\d]+$", name) and not has(r"\(\s*$|, $", ahead) and not has(r"^[,)]", rest)
        flag_or_property = has(r"^-|^(?!self\.|this\.)\w+\.", name)
        among_pairs = has(r"[?&;\"']$|\w=[^\s,(]+(?: +|,(?=\S*$))$|(?:export|set|-e|-d) +$|literal=$", ahead)
        if (setting or flag_or_property or among_pairs or (ends_the_line and not ahead)) and match[0].endswith("="):
            return Syntax.LITERAL
    if not (ends_the_line and (starts_the_line or (name.isupper() and "_" in name))):
        return Syntax.CODE
    above = match.string[max(0, match.start() - 2000) : match.start()]
    in_ini = not has(r"^(?:self|this)\.", name) and (has(rf"^{GUTTER}\[[\w .:-]+\]\r?$", above) or not ahead)
    return Syntax.LINE if operator == ":" or in_ini else Syntax.CODE


RULES = with_any_spacing(
    Rule(
        "assignment",
        Kind.CREDENTIAL,
        rf"""{NAME}(?:["'`\]]|\*\*){{0,3}}+{_TYPE} ?{_OPERATOR}(?:\*\*(?= ))? ?(?:{_ANCHOR})?""",
        trigger=(
            *after_a_name(rf"""["'`\]*]*(?:{_DECLARED}| \d| \[[^\]\n]*\])? ?(?:[:=]|[?!.+|]{{1,2}}=|<-)"""),
            r"[?&](?:code|appid)=",
        ),
        refine=_assigned,
        must_catch=(
            f"DB_PASSWORD=«{PASSWORD}» make run",
            "export PGPASSWORD=«sunshine»",
            "DB_PASSWORD=«@Sunshine1»",
            "Server=db;Uid=sa;Pwd=«monkey-orange-summer-tiger»;",
            "[smtp]\npasswd = «RocketGuitarSilver»",
            '{"password": "«春眠不觉晓»"}',
            f"DEPLOY_TOKEN ::= «{noise(32)}»",
            "db:\n  password: «swordfish»\n  port: 5432",
            "passphrase: «correct horse battery staple»",
            f'{{"clientSecret": "«{noise(32)}»"}}',
            f'const apiKey: string = "«{noise(32, HEX)}»";',
            f'static const char kApiSecret[] = "«{noise(32)}»";',
            f'Dim dbPassword As String = "«{PASSWORD}»"',
            f"$cfg['db_pass'] = '«{PASSWORD}»';",
            f"Server=db;Uid=sa;Pwd=«{PASSWORD}»;Encrypt=true",
            f"/cb?sig=«{noise(44)}»&se=2026",
            f"${{DB_PASSWORD:-«{PASSWORD}»}}",
            f"token: >-\n  «{noise(30)}»",
            f"const API_SECRET =\n  '«{noise(48)}»';",
            f'SECRET_KEY = (\n    "«{noise(40)}»"\n    "«{noise(24)}»"\n)',
            f'api_keys = ["«{noise(32)}»", "«{noise(32, HEX)}»"]',
            f"API_KEYS=«{noise(24)}»,«{noise(24, HEX)}»",
            f"secrets:\n  key_id: {noise(32, HEX)}\n  stripe: «{noise(32)}»\nbuild: {noise(40, HEX)}",
            f'["password"]=>\n  string(10) "«{PASSWORD}»"',
            "compose.yml-12-    MYSQL_ROOT_PASSWORD: «kovadure»",
            f"password: &db «{PASSWORD}»",
            f"密码: «{PASSWORD}»",
            f"**API key:** `«{noise(28)}»`",
        ),
        must_keep=(
            'password = request.form["password"]',
            "def login(user: str, password: str) -> Token:",
            "connect(password=password, token=self.token, key=len)",
            "password: ${{ secrets.DB_PASSWORD }}",
            'API_KEY="your-api-key-here"',
            "PWD=/srv/app/current",
            "  password: string;\n  secret: Optional[str] = None",
            'print("password: ", hashed, "ok")',
            '{"password": "Enter your password", "token": "IDENTIFIER"}',
            f"cache_key = '{noise(32, HEX)}'",
            "password: the user's password",
            "password = new_password2",
            '{"warn.no_password": "尚未设置", "password": "Mot de passe oublié ?", "confirmPassword": "Kennwort"}',
            "arn:aws:secretsmanager:eu-west-1:123456789012:secret:orders-a1b2c3",
            "const TOKEN_HELP =\n  'settings.tokens.help';",
            "tokens:\n  - IDENTIFIER\n  - NUMBER_LITERAL",
            f'tokens = ["0x{noise(40, HEX)}"]',
            "password: &str = input",
            "self.password = contrasena",
            'password = password.encode("latin1")',
            "token = b64encode(pair).decode()",
            'TOKEN = "[a-zA-Z_][a-zA-Z0-9_-]*"',
            "{email:!0,password:!0,range:!0};e.password=null;let a",
            "NULL_PASSWORD = 1<<8,",
            "char password[64] = {0}; token[0] = next_char;",
        ),
    ),
    Rule(
        "signs-under-a-bare-name",  # as a password manager draws them
        Kind.CREDENTIAL,
        r"""\b[A-Z][A-Z\d_]{2,60}=["']?(?P<value>[!#-&(-~]{12,128}+)["']?\r?$""",
        trigger=r"""[A-Z]{2}=["']?[!#-&(-~]{0,20}[A-Za-z0-9][!#$%&*@^][A-Za-z0-9]""",
        accept=(r"^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)(?:.*[!#$%&*@^]){2}", lambda value: looks_random(value, 12)),
        unless=(is_stand_in, is_code, r"://|%[0-9A-F]{2}.*%[0-9A-F]{2}|[$%][A-Z_]{4}|%[a-zA-Z].?%[a-zA-Z]|&\w+="),
        evidence=WEAK,
        must_catch=(f"SMTP=«{noise(7)}!{noise(5)}#{noise(4)}»",),
        must_keep=("FORMAT=%Y%m%dT%H%M%S.%3N", "PATTERN=^[A-Za-z0-9]*@x$"),
    ),
)
