"""A secret beside its name: shell, env, YAML, JSON, TOML, INI, XML, query strings, headers and code."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Match, Rule, after, before, compiled, has, span_of
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, PASSWORD, b64, noise
from contextecho_redaction.rules.secrets.layouts import members, on_the_next_line, promise_of_members
from contextecho_redaction.rules.secrets.values import (
    KEY_WORDS,
    PASSWORD_WORDS,
    Holds,
    holds,
    is_code,
    is_odd,
    is_password_like,
    is_secret,
    is_stand_in,
)
from contextecho_redaction.words.lexicon import is_wordy, looks_random

_STRONG = rf"{PASSWORD_WORDS}|{KEY_WORDS}|secret|token|api_?key|credential|mnemonic"
_WEAK = r"pass|pwd?|mdp|psk|keys?|auth|creds|pat|pin|otp|cv[vc]|salt|pepper|sig|signature|sid|sess(?:ion)?_?(?:id)?|jwt"
_FIRST_OF_TWO_WORDS = r"(?:API|[Aa]pi|[Aa]ccess|[Ss]ecret|[Pp]rivate|[Ll]icen[sc]e|[Aa]pp) (?=(?i:key|token|secret))"
_NAME = rf"(?<![\w.-])(?P<name>(?:{_FIRST_OF_TWO_WORDS})?[\w.-]{{2,80}}+)"
QUOTED = r"""(?:[bruf@]|\$)?(?P<quote>"{3}|'{3}|["'`])(?P<value>(?:\\.|(?!(?P=quote)).){1,2000}+)(?:(?P=quote)|$)"""
_BARE = r"""(?P<value>(?:[^\s"'`\\]|\\(?![nrt"'\s])){1,1000}+)"""
_WRAPPED = r"""(?:new |\[\])?[A-Za-z][\w.:]{0,60}+\([bf]?(?P<quote>["'])(?P<value>[^\s"']{6,999}+)(?P=quote)"""
_DECLARED = r"\[\d{0,4}\](?: PROGMEM)?| (?:[Aa][Ss] )?(?i:string)| \[\]byte"
_TYPE = rf"(?: ?: &?[A-Za-z][\w.\[\]<>| ']{{0,24}}?(?= =)|(?:{_DECLARED})(?= ?=)| \d(?=:)| \[[^\]\n]{{0,30}}\](?=:))?"
_OPERATOR = r"(?P<operator>=>|:=|\?=|[=!]==?|:-(?<=\$\{\w+:-)|<-|[:=])"
_ANCHOR = r"(?<=: )(?:&[\w-]{1,40}|!!\w{1,8}) (?=\S+\r?$)"  # of YAML
_TAG = r"<(?:\w+:)?(?P<name>[\w.-]{2,60}+)(?: [^<>\n]{0,200})?>"
_FIELD = r"(?P<name>[\w.:-]{2,80}+)"
_VALUE_FIELD = r"""["']?(?:[\w:]{0,12}value|content)["']? ?[:=] ?["']?"""
_KEY = r"""["'#](?P<name>[\w.-]{2,80}+)["']"""
_STRING_ARGUMENT = either(r"""[^\s"']{6,999}(?=\\"")""", r"""[^\s"']{6,999}+""", r"""[^"'\n]{40,99}+""")
_COLUMN_LINE = r"(?<!\.\w+ +)[|│┃║] {1,40}+"
_SCHEME = r"\b(?P<scheme>bearer|basic|token|apikey|api-key|bot|ssws|oauth|negotiate|splunk|key)[ +]"


def _after_a_name(following: str) -> tuple[str, ...]:
    """Triggers for anything that may name a secret, and what follows it."""
    return rf"(?i)(?:{_STRONG})[\w.-]*{following}", rf"(?i)(?:{_WEAK})(?:[_.-][a-z0-9]+|\d)?{following}"


def value_at(text: str, position: int) -> tuple[int, int, bool] | None:
    """The value that starts here: its range, and whether it is quoted."""
    if quoted := compiled(QUOTED).match(text, position):
        return quoted.start("value"), quoted.end("value"), True
    if not (bare := compiled(_BARE).match(text, position)):
        return None
    value = bare["value"]
    if next_field := compiled(r"[;&,](?:amp;)?[\w -]{1,30}=|&&|</|[。、「」]").search(value):
        value = value[: next_field.start()]
    value = value.rstrip(",;.")
    while value[-1:] in (")", "]", "}") and value.count(value[-1]) > value.count("([{"[")]}".index(value[-1])]):
        value = value[:-1].rstrip(",;")
    return (position, position + len(value), False) if value else None


def _assigned(match: Match) -> Iterator[Span]:
    name, text = match["name"], match.string
    in_a_query = name in ("code", "appid") and before(match, 1) in ("?", "&")
    promise = Holds.MAYBE if in_a_query else holds(name)
    if not promise:
        return
    if each := promise_of_members(name):
        yield from members(text, match.start(), match.end(), each)
    yield from on_the_next_line(text, match.end(), promise)
    if not (found := value_at(text, match.end())):
        return
    start, end, quoted = found
    if quoted:
        yield from _quoted_value(match, promise, start, end)
    elif text[start:end] in ("|", "|-", ">", ">-"):
        yield from _block_scalar(text, end, promise)
    elif wrapped := compiled(_WRAPPED).match(text, start):
        if is_odd(wrapped["value"], promise):
            yield span_of(wrapped, Kind.CREDENTIAL)
    elif not match["operator"].startswith(("==", "!=")):
        yield from _bare_value(match, promise, start, end)


def _quoted_value(match: Match, promise: Holds, start: int, end: int) -> Iterator[Span]:
    value, name = match.string[start:end], match["name"]
    if has(r"^[\s,:)\]+;]", value) and has(r"[\"']", before(match, 80)):
        return  # the quote closes the string that holds the name: print("password: ", x)
    if match["operator"].startswith(("==", "!=")) and is_wordy(value):
        return
    if is_secret(
        value, promise, literal=True, setting=_is_setting(name) and match["operator"] == "=" and "=" in match[0][-1]
    ):
        yield Span(start, end, Kind.CREDENTIAL, value)
    changed = compiled(rf"""["'] (?:->|=>|→) {QUOTED}""").match(match.string, end)  # as plans and audit logs show it
    if changed and is_secret(changed["value"], promise, literal=True):
        yield span_of(changed, Kind.CREDENTIAL)


def _bare_value(match: Match, promise: Holds, start: int, end: int) -> Iterator[Span]:
    """With no quotes, the syntax around it must tell a literal from a variable."""
    name, operator, text = match["name"], match["operator"], match.string
    value, ahead = text[start:end], before(match, 60)
    rest = text[end : end + 200].partition("\n")[0].rstrip()
    if has(r"^[\w-]+=[^=]", value) and has(r"(?i)cookie", name):
        return  # the cookie rule takes these apart
    if operator == "=" and " " not in match[0]:  # a shell, a flag, a properties file, a query or a connection string
        literal = (name.isupper() and not has(r"\(\s*$|, $", ahead)) or has(r"^-|^(?!self\.)\w+\.", name)
        literal = literal or has(r"[?&;]$|\w=[^\s,(]+ $", ahead) or (not rest and not ahead)
    elif operator == ":" and has(rf"^{GUTTER}(?:- )?$", ahead):  # YAML, unless the value names a type or a variable
        if promise is Holds.PASSWORD and has(r"^(?: [a-z]{3,12}){2,23}$", rest):
            value, rest = value + rest, ""  # a passphrase
        literal = (not rest or rest.lstrip().startswith("# ")) and not has(r"^[A-Z][A-Za-z]+$|_\D", value)
    else:
        literal = operator == ":-"
    literal = literal and not is_code(value)
    if not literal and has(r"^ (?:[-+*/%|&?=<>] |or |and |if |for |as )", rest) and has(r"^[A-Za-z_]+\d?$", value):
        return  # an expression goes on
    if not literal and operator == ":" and rest[:1] == " " and is_wordy(value):
        return  # a sentence: "password: must have eight letters"
    if is_secret(value, promise, literal=literal, setting=literal and _is_setting(name)):
        yield Span(start, start + len(value), Kind.CREDENTIAL, value)


def _is_setting(name: str) -> bool:
    return name.isupper() and "_" in name


def _block_scalar(text: str, position: int, promise: Holds) -> Iterator[Span]:
    line = compiled(rf"\r?\n{GUTTER}(?P<value>\S+)\r?$").match(text, position)
    if line and is_secret(line["value"], promise, literal=True):
        yield span_of(line, Kind.CREDENTIAL)


def _named_literal(match: Match) -> Iterator[Span]:
    promise = holds(match["name"])
    if promise and is_secret(match["value"], promise, literal=True):
        yield span_of(match, Kind.CREDENTIAL)


def _named_oddity(match: Match) -> Iterator[Span]:
    promise, value = holds(match["name"]), match["value"]
    if not promise:
        return
    last_word = promise is Holds.PASSWORD and has(r"""^["']?\r?$""", after(match, 3, "value"))
    if is_odd(value, promise) or (last_word and has(r"^[a-z]+$", value) and not is_wordy(value)):
        yield span_of(match, Kind.CREDENTIAL)


def _authorization(match: Match) -> Iterator[Span]:
    value = match["value"].rstrip(".")
    header = has(r"(?i)authori[sz]ation\W{1,6}$", before(match, 24))
    if match["scheme"].lower() != "bearer" and not header and not looks_random(value, 20):
        return
    if not is_stand_in(value) and not is_code(value) and (looks_random(value, 8) or is_password_like(value)):
        yield Span(match.start("value"), match.start("value") + len(value), Kind.BEARER, value)


def _cookies(match: Match) -> Iterator[Span]:
    pairs = compiled(r"(?P<name>[\w.-]{1,60}+)=(?P<value>[^\s;\"'\\]{8,}+)")
    for pair in pairs.finditer(match.string, *match.span("pairs")):
        value = pair["value"]
        attribute = pair["name"].lower() in ("domain", "expires", "path", "max-age", "samesite")
        if not attribute and not is_stand_in(value) and not is_wordy(value):
            yield span_of(pair, Kind.BEARER)


def _secret_data(match: Match) -> Iterator[Span]:
    """Every value of a Kubernetes Secret, whatever its key."""
    text = match.string
    if not has(r"kind: Secret\b", text[max(0, match.start() - 1500) : match.end() + 3000]):
        return
    entry = compiled(rf"\r?\n{GUTTER}(?<=  )[\w.-]+: [\"']?(?P<value>[^\s\"']++)[\"']?")
    position = match.end()
    while found := entry.match(text, position):
        if len(found["value"]) >= 4 and not is_stand_in(found["value"]):
            yield span_of(found, Kind.CREDENTIAL)
        position = found.end()


RULES = (
    Rule(
        "assignment",
        Kind.CREDENTIAL,
        rf"""{_NAME}(?:["'`\]]|\*\*){{0,3}}+{_TYPE}[ \t]{{0,40}}+{_OPERATOR}(?:\*\*(?= ))?[ \t]{{0,40}}+(?:{_ANCHOR})?""",
        trigger=(
            *_after_a_name(rf"""["'`\]*]*(?:{_DECLARED}| \d| \[[^\]\n]*\])?[ \t]*(?:[:=]|[?!]=|<-)"""),
            r"[?&](?:code|appid)=",
        ),
        refine=_assigned,
        must_catch=(
            f"DB_PASSWORD=«{PASSWORD}» make run",
            "export PGPASSWORD=«sunshine»",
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
        "element",
        Kind.CREDENTIAL,
        rf"{_TAG}\s{{0,40}}(?:<!\[CDATA\[)?(?P<value>[^<>\s\]]{{3,999}}+)\s{{0,40}}(?:</|\]\])",
        trigger=_after_a_name(r"(?: [^<>\n]*)?>\s*\S"),
        lines=2,
        refine=_named_literal,
        must_catch=(f"<server><password>«{PASSWORD}»</password></server>",),
        must_keep=("<password>${env.PASSWORD}</password>", "<key>CFBundleName</key>"),
    ),
    *rows(
        Rule(
            "setting",
            Kind.CREDENTIAL,
            r"""(?P<value>[^\s"'<]{3,999}+)""",
            lines=5,
            refine=_named_literal,
            must_keep=("- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db", '<input name="password" value="">'),
        ),
        Row(
            "as-name-and-value",
            rf"""(?i:(?:name|key|type(?=="password"))["']? ?[:=] ?["']?{_FIELD}["']?(?:,|,?\s{{1,4}}{GUTTER}){_VALUE_FIELD})""",
            (r'type="password"', r"""(?i)(?:name|key)["']? ?[:=][^\n]+[\s,][^\n]*(?:value["']? ?[:=]|content=)"""),
            (
                f"- name: DB_PASSWORD\n  value: «{PASSWORD}»",
                f'<add key="ApiKey" value="«{noise(24)}»"/>',
                f'<meta-data android:name="io.maps.API_KEY" android:value="«{noise(40, HEX)}»" />',
                f'<meta name="csrf-token" content="«{noise(40)}»">',
                f'<input type="password" value="«{PASSWORD}»">',
                f"ParameterKey=DBPassword,ParameterValue=«{PASSWORD}»",
            ),
        ),
        Row(
            "in-a-plist",
            rf"<key>{_FIELD}</key>\s{{0,40}}<string>",
            r"</key>",
            f"<key>ApiKey</key>\n<string>«{noise(24)}»</string>",
        ),
        Row(
            "as-a-named-element",
            rf"""(?i:name|key) ?= ?"{_FIELD}">""",
            r'(?i)(?:name|key) ?= ?"[\w.:-]+">',
            f'<string name="api_key">«{noise(24)}»</string>',
        ),
        Row(
            "in-terraform",
            rf'variable "{_FIELD}" \{{[^{{}}]{{0,200}}?default {{1,20}}= "',
            r'variable "',
            f'variable "db_password" {{\n  default = "«{PASSWORD}»"\n}}',
        ),
    ),
    *rows(
        Rule(
            "string",
            Kind.CREDENTIAL,
            rf"""(?=[bf]?(?:["']\\?(?="))?(?P<quote>["'])(?P<value>{_STRING_ARGUMENT})\\?(?P=quote))""",
            refine=_named_oddity,
            must_keep=(
                'fields = ("password", "password2")',
                '("authorization", "x-amz-content-sha256")',
                'get_secret("database-url")',
            ),
        ),
        Row(
            "after-its-name",
            rf"{_KEY}\)?, ?",
            _after_a_name(r"""["']\)?, ?[bf]?["']"""),
            (
                f"define('DB_PASSWORD', '«{PASSWORD}»');",
                f'buildConfigField("String", "API_KEY", "\\"«{noise(32)}»\\"")',
                f'["login", "--password", "«{PASSWORD}»"]',
            ),
        ),
        Row(
            "as-a-fallback",
            rf"{_KEY}[)\]] (?:or|\|\||\?\?) |(?<![\w-])(?P<name>\w{{2,80}}+) (?:\|\||\?\?) ",
            _after_a_name(r"""(?:["'][)\]])? (?:or|\|\||\?\?) [bf]?["']"""),
            f'process.env.API_TOKEN || "«{noise(24)}»"',
        ),
        Row(
            "typed-into-a-field",
            rf"{_KEY}\)\.(?:type|fill)\(",
            _after_a_name(r"""["']\)\.\w{4}\([bf]?["']"""),
            f"cy.get('#api-token').type('«{noise(24)}»')",
        ),
        Row(
            "given-to-a-setter",
            r"(?<![\w-])(?P<name>\w{2,80}+)\(",
            _after_a_name(r"""\([bf]?["']"""),
            f'ds.setPassword("«{PASSWORD}»");',
        ),
    ),
    Rule(
        "name-space-value",
        Kind.CREDENTIAL,
        either(
            rf"""{_NAME}["'`]?[ \t]{{1,40}}+(?:{_COLUMN_LINE})?(?=["'`]?(?P<value>[^\s"'`]{{6,999}}+)(?<![.,;)]))""",
            rf"""{_NAME}[ \t](?=(?P<value>[^\s"'`]{{6,200}})[.,;)](?!\S))""",
        ),
        trigger=(
            *_after_a_name(r"""["'`]?[ \t]+(?:(?:\||│|┃|║) +)?[^\s0-9]*(?:[0-9!@#$%^&*]|(?-i:[a-z][A-Z]{2}))"""),
            r"""(?i)pass(?:word)? ["']?\w+["']?\r?\n""",
        ),
        refine=_named_oddity,
        must_catch=(
            f"requirepass «{PASSWORD}»",
            f"machine example.com login ci password «{PASSWORD}»",
            f"ENV API_TOKEN «{noise(24)}»",
            f"┃ API_KEY ┃ «{noise(32)}» ┃",
            f"| Password | «{PASSWORD}» |",
        ),
        must_keep=(
            "the password argon2 hashes",
            "token 4096 of 8192",
            "password varchar(255) NOT NULL",
            "#define CKO_SECRET_KEY 0x00000004UL",
            "EC_KEY *d2i_ECPrivateKey_bio(BIO *bp);",
        ),
    ),
    Rule(
        "authorization",
        Kind.BEARER,
        rf"""(?i)(?:{_SCHEME}|(?<=authorization["']?: ?["']?)(?P<scheme>))(?P<value>[\w.~+/|:!*=-]{{8,}}+)""",
        trigger=r"(?i)bearer[ +]\S{8}|basic [\w+/]{12}|authorization",
        refine=_authorization,
        must_catch=(f"Authorization: Bearer «{noise(40)}»", f'"Authorization": "Basic «{b64("ops:" + PASSWORD)}»"'),
        must_keep=("Bearer authentication is used", "Authorization: Bearer $TOKEN", "basic configuration/settings"),
    ),
    Rule(
        "cookie",
        Kind.BEARER,
        r"""(?i)(?:cookies?["']? ?[:=] ?|--cookie[ =]|\s-b )["']?(?P<pairs>[^\n"']{8,8000}+)""",
        trigger=r"""(?i)cookies?["']? ?[:= ] ?["']?[\w.-]+=|\s-b ["']?[\w.-]+=""",
        refine=_cookies,
        must_catch=(f"Set-Cookie: _gh=«{noise(30)}»; Path=/; theme=midnight",),
        must_keep=("Cookie: theme=midnight; session=${sid}",),
    ),
    Rule(
        "kubernetes-secret",
        Kind.CREDENTIAL,
        r"\b(?:data|stringData):(?=\r?\n)",
        trigger=r"\b(?:data|stringData):\r?\n",
        refine=_secret_data,
        must_catch=(f"kind: Secret\ndata:\n  dsn: «{b64(PASSWORD)}»\ntype: Opaque",),
        must_keep=("kind: ConfigMap\ndata:\n  mode: verbose",),
    ),
)
