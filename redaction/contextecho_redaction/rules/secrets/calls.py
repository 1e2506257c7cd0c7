"""Secrets whose place in a program gives them away: SQL, login calls, and tests that type a password."""

from __future__ import annotations

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Match, Rule, has
from contextecho_redaction.rules.rows import Row, either, rows, with_any_spacing
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.assignments import after_a_name
from contextecho_redaction.rules.secrets.names import PASSWORD_WORDS, SlotKind, slot_kind_of
from contextecho_redaction.rules.secrets.stand_ins import is_stand_in, is_variable
from contextecho_redaction.rules.secrets.values import (
    in_a_password_slot,
    is_coined,
    is_password_like,
    named_literal,
    named_oddity,
    shaped_like_a_password,
)
from contextecho_redaction.text.spans import Evidence
from contextecho_redaction.words.lexicon import looks_random

_HASH = r"(?:(?:bcrypt|argon2|pwd_context|hasher)\.(?:hash|compare|verify)(?:sync)?|(?:hash|check)pw|passwordencoder\.encode)"
_OPEN_A_DATABASE = r"(?:new (?:pdo|mysqli|sequelize)|mysqli?_connect|getConnection)"
_LOG_IN = either(
    r"login|(?:\b|basic_?|digest_?)auth|authenticate|credentials?|sign_?in(?:[^g\W]\w{0,24})?",
    r"wifi\.begin|softap|addap",
)
_SETS_OR_GETS = either(
    r"define|env|getenv|setenv|putenv|setdefault|config|fetch|get|getOrDefault",
    r"put(?:String)?|set(?:Item|Value|Property)?|getProperty|SetEnvironmentVariable",
)
_TAKE_A_KEY = either(
    r"client|credentials?|auth\w{0,12}|twilio|api|sdk|init|configure",
    r"wallet|from_key|sign|verify|jwt\.(?:en|de)code|hmac|cipher\w*|fernet",
)
_ARGUMENT = r"[^,()\n]{1,120},\s{0,200}+"
_STRING = r"""[bf]?(?P<quote>["'])(?P<value>[^\s"'][^\n"']{3,200}+)(?P=quote)"""
_STRING_ARGUMENT = either(r"""[^\s"']{6,999}(?=\\"")""", r"""[^\s"']{6,999}+""", r"""[^"'\n]{40,99}+""")
_KEY = r"""["'#](?P<name>[\w.-]{2,80}+)["']"""
_SURELY_A_PASSWORD = rf"(?i)^(?!get|read|ask|load|fetch).*(?:{PASSWORD_WORDS}|pass|pwd|[_a-z]secret(?:_?key)?)$"
_TAKES_A_PAIR = r"""(?i:userpwd|\b(?:basic_?)?auth|btoa|credentials)["']? ?[,:=(] ?["']"""
_IS_OR_EQUALS = r"(?: ?[=!]==? ?|\.[eE]quals\( ?)"
_LAST_KEY = (
    r"""b?(?P<quote>["'])(?P<value>[\w+/=-]{24,200}+)(?P=quote)\s{0,200}+(?:\)|,(?!\s{0,200}+["'][\w+/=-]{24}))"""
)


def _is_no_mode(value: str) -> bool:
    """The second argument of such a call is nearly always the password, but may be a mode: `login(user, "oauth2")`."""
    return is_coined(value) or not is_variable(value) or has(r"^[a-z]+pass(?:word)?$", value)


def _set_to(value: str, name: str) -> Evidence | None:
    """Only a password can be any literal here: `get_secret("orders")` and `token == "lparen"` name things."""
    sure = slot_kind_of(name) is SlotKind.PASSWORD and has(_SURELY_A_PASSWORD, name)
    return (named_literal if sure else named_oddity)(value, name)


def _is_a_real_pair(match: Match) -> bool:
    return is_password_like(match["value"]) or not (is_stand_in(match["user"]) or is_variable(match["value"]))


RULES = with_any_spacing(
    *rows(
        Rule(
            "password-in-sql",
            Kind.CREDENTIAL,
            "",
            weigh=in_a_password_slot,
            must_keep=("CREATE USER a IDENTIFIED BY '%s';", "each row is identified by position"),
        ),
        Row(
            "quoted",
            rf"""(?i:\b(?:identified (?:with \w+ )?by |password(?<!['"]password) |PASSWORD(?-i:(?<=[A-Z]))\()N?){_STRING}""",
            r"""(?i)(?: by|password)(?: |\()N?['"]""",
            ("ALTER ROLE app WITH PASSWORD '«swordfish»';", f"CREATE USER a IDENTIFIED BY '«{PASSWORD}»';"),
        ),
        Row(
            "set-for-a-user",
            rf"(?i:\bset password for) \S+ ?= ?{_STRING}",
            r"(?i)set password for ",
            "SET PASSWORD FOR 'app'@'%' = '«sunshine»';",
        ),
        Row(
            "bare",
            r"""(?i)\b(?:user \S+|to \S+) identified by (?!password\b|values\b|random\b)(?P<value>[^\s"';]{4,200}+)""",
            r"(?i)identified by ",
            "CREATE USER reports IDENTIFIED BY «sunshine»;",
        ),
    ),
    *rows(
        Rule(
            "password",
            Kind.CREDENTIAL,
            rf"{_STRING}\s{{0,200}}+[,)\]]",
            lines=4,
            accept=_is_no_mode,
            unless=r"@\w+\.|://|^/",
            weigh=in_a_password_slot,
            must_keep=(
                'login(user, "oauth2")',
                "bcrypt.hash(password, 10)",
                "create_user('user123', 'user123@example.com')",
            ),
        ),
        Row(
            "given-to-a-login",
            rf"(?i:{_LOG_IN}) ?=? ?[(\[]\s{{0,200}}+{_ARGUMENT}",
            rf"(?i){_LOG_IN} ?=? ?[(\[]\s*[^,()\n]+,",
            (
                'smtp.login("ops", "«sunshine»")',
                f"get(url, auth=('ops', '«{PASSWORD}»'))",
                f'WiFi.begin("Office", "«{PASSWORD}»");',
            ),
        ),
        Row(
            "given-to-a-database",
            rf"(?i:{_OPEN_A_DATABASE})\(\s{{0,200}}+(?:{_ARGUMENT}){{2}}",
            rf"(?i){_OPEN_A_DATABASE}\(",
            "new PDO('mysql:host=db1;dbname=shop', 'app', '«sunshine»');",
        ),
        Row("being-hashed", rf"(?i:{_HASH})\(\s{{0,200}}+", rf"(?i){_HASH}\(", "await bcrypt.hash('«sunshine»', 10)"),
    ),
    *rows(
        Rule(
            "odd-argument",
            Kind.CREDENTIAL,
            r"""b?(?P<quote>["'])(?P<value>(?![^\s"']*(?:@\w+\.|[:=]))[^\s"']{6,200}+)(?P=quote) ?[,)\]]""",
            lines=4,
            weigh=shaped_like_a_password,
            must_keep=('connect(host, "primary")',),
        ),
        Row(
            "of-a-connection",
            rf"(?i:connect(?:ion)?|{_LOG_IN}) ?=? ?[(\[](?:{_ARGUMENT}){{1,2}}?",
            rf"(?i)(?:connect(?:ion)?|{_LOG_IN}) ?=? ?[(\[][^,()\n]+,",
            f'connect("ops", "«{PASSWORD}»")',
        ),
        Row(
            "of-a-new-account",
            rf"(?i:create_?(?:super)?user)\w{{0,20}}\(\s{{0,200}}+(?:{_ARGUMENT}){{1,3}}?",
            r"(?i)create_?(?:super)?user\w*\(",
            f"create_superuser('admin', 'admin@example.com', '«{PASSWORD}»')",
        ),
    ),
    Rule(
        "user-and-password-in-one-string",
        Kind.CREDENTIAL,
        rf"""{_TAKES_A_PAIR}(?P<user>[\w.@-]{{1,60}}+):(?P<value>[^\s"'/:]{{4,99}}+)["']""",
        trigger=rf"{_TAKES_A_PAIR}[\w.@-]+:",
        where=_is_a_real_pair,
        weigh=in_a_password_slot,
        must_catch=('curl_setopt($ch, CURLOPT_USERPWD, "ops:«sunshine»");',),
        must_keep=('btoa("user:password")', 'auth: "read:users"'),
    ),
    *rows(
        Rule(
            "string",
            Kind.CREDENTIAL,
            "",
            weigh=_set_to,
            must_keep=('get_secret("database-url")', 'typeof password === "string"', 'form.get("password", "")'),
        ),
        Row(
            "set-under-its-name",
            rf"(?<![A-Za-z])(?i:{_SETS_OR_GETS})\( ?{_KEY} ?, ?(?:default ?= ?)?{_STRING}",
            after_a_name(r"""["'] ?, ?(?:default ?= ?)?[bf]?["']"""),
            ("define('DB_PASSWORD', '«sunshine»');", 'os.getenv("DB_PASS", "«tiger-lemon-otter»")'),
        ),
        Row(
            "as-a-fallback",
            rf"(?:{_KEY}[)\]]|(?<![\w-])(?P<name>\w{{2,80}}+)) (?:or|\|\||\?\?|\?:) {_STRING}",
            after_a_name(r"""(?:["'][)\]])? (?:or|\|\||\?\?|\?:) [bf]?["']"""),
            f'process.env.API_TOKEN || "«{noise(24)}»"',
        ),
        Row(
            "given-to-a-setter",
            rf"(?:(?<=\.)|(?<![\w-])(?=(?i:set|with)))(?P<name>\w{{2,80}}+)\( ?{_STRING}",
            after_a_name(r"""\( ?[bf]?["']"""),
            'ds.setPassword("«sunshine»");',
        ),
        Row(
            "compared-with-its-name",
            rf"{_STRING}{_IS_OR_EQUALS}\$?(?:\w{{1,40}}(?:\.|->)){{0,4}}(?P<name>\w{{2,80}}+)",
            rf"""["']{_IS_OR_EQUALS}[\w$.>-]*(?i:pass|pwd|secret|token|key)""",
            f'if ("«{PASSWORD}»" == password) {{',
        ),
        Row(
            "expected-by-a-test",
            rf"(?<!\w)(?P<name>\w{{2,80}}+)(?:\(\))?\)\.(?:toBe|toEqual|to\.equal|isEqualTo)\( ?{_STRING}",
            after_a_name(r"(?:\(\))?\)\.(?:to|isEqual)"),
            'expect(config.password).toBe("«sunshine»")',
        ),
        Row(
            "asserted-by-a-test",
            rf"[eE]quals?\( ?{_STRING}, ?(?:\w{{1,40}}\.){{1,4}}(?:get)?(?P<name>\w{{2,80}}+)",
            r"""[eE]quals?\( ?["'][^\n]*(?i:pass|pwd|secret|token|key)""",
            'assertEquals("«sunshine»", config.getPassword());',
        ),
        Row(
            "that-its-name-equals",
            rf"(?:(?<!\w)(?P<name>\w{{2,80}}+)\.[eE]quals\(|(?:cmp|compare_digest|_equals)\(\$?(?P<name>\w{{2,80}}+),) ?{_STRING}",
            after_a_name(r"""(?:\.[eE]quals\(|,) ?[bf]?["']"""),
            'if (strcmp(password, "«sunshine»") == 0)',
        ),
    ),
    *rows(
        Rule(
            "odd-string",
            Kind.CREDENTIAL,
            rf"""(?=[bf]?(?:["']\\?(?="))?(?P<quote>["'])(?P<value>{_STRING_ARGUMENT})\\?(?P=quote))""",
            weigh=named_oddity,
            must_keep=('fields = ("password", "password2")', '("authorization", "x-amz-content-sha256")'),
        ),
        Row(
            "after-its-name",
            rf"{_KEY}\)? ?, ?",
            after_a_name(r"""["']\)? ?, ?[bf]?["']"""),
            (
                f'buildConfigField("String", "API_KEY", "\\"«{noise(32)}»\\"")',
                f'["login", "--password", "«{PASSWORD}»"]',
            ),
        ),
        Row(
            "after-a-constant",
            r"(?<![\w-])(?P<name>[A-Z_]{4,80}+) ?, ?",
            after_a_name(r""" ?, ?["']"""),
            f'env.put(Context.SECURITY_CREDENTIALS, "«{noise(20)}»");',
        ),
        Row(
            "typed-into-a-field",
            rf"{_KEY}\)\.(?:type|fill)\( ?",
            after_a_name(r"""["']\)\.\w{4}\( ?[bf]?["']"""),
            f"cy.get('#api-token').type('«{noise(24)}»')",
        ),
        Row(
            "given-to-its-name",
            r"(?<![\w-])(?P<name>\w{2,80}+)\( ?",
            after_a_name(r"""\( ?[bf]?["']"""),
            f'ApiKey("«{noise(24)}»")',
        ),
    ),
    *rows(
        Rule(
            "password-prompt",
            Kind.CREDENTIAL,
            r"""(?P<value>[^\s"'\\]{6,200}+)""",
            lines=1,
            weigh=shaped_like_a_password,
            must_keep=('expect "Password:"\nsend "$pw\\r"', "[sudo] password for root: Sorry, try again."),
        ),
        Row(
            "answered-by-expect",
            rf"""assword[^\n]{{0,30}}?(?:\r?\n{GUTTER}| \{{ ?)(?:\w{{1,20}}\.sendline\( ?|send(?: --)? )["']""",
            r"""send(?: --)? ["']|\.sendline\(""",
            f'expect "assword:"\nsend "«{PASSWORD}»\\r"',
        ),
        Row(
            "answered-in-view",
            r"(?i:password|passphrase) for (?:key |user )?[^\s]{1,200}: ",
            r"(?i)pass(?:word|phrase) for ",
            f"Password for 'https://ci@localhost': «{PASSWORD}»",
        ),
    ),
    *rows(
        Rule(
            "typed-password",
            Kind.CREDENTIAL,
            _STRING,
            weigh=in_a_password_slot,
            must_keep=("passwordField.fill(user.password)", "page.fill('#password', 'wrong-password')"),
        ),
        Row(
            "after-its-field",
            r"(?i:passw(?:or)?d[^\n;]{0,40}?\.(?:type\w{0,4}|fill|send_?keys|set_?value|(?:set|enter)_?text|pressSequentially)\( ?)",
            r"(?i)passw(?:or)?d[^\n]*\.(?:type|fill|send|set|enter|press)",
            (
                f"cy.get('input[type=password]').type('«{PASSWORD}»')",
                f'driver.find_element(By.ID, "password").send_keys("«{PASSWORD}»")',
            ),
        ),
        Row(
            "beside-its-field",
            r"(?i:(?:\.type|\.fill|fill_?in)\b[^\n;]{0,60}?passw(?:or)?d[^\n;,]{0,30}, (?:with: )?)",
            r"(?i)(?:\.type|\.fill|fill_?in)[^\n]*passw",
            (
                f"await user.type(screen.getByLabelText(/password/i), '«{PASSWORD}»')",
                f'fill_in "Password", with: "«{PASSWORD}»"',
            ),
        ),
    ),
    Rule(
        "client-call",
        Kind.CREDENTIAL,
        rf"(?i){_TAKE_A_KEY}(?:\.new)?\(\s{{0,200}}+(?:{_ARGUMENT}){{0,2}}?{_LAST_KEY}",
        trigger=rf"(?i){_TAKE_A_KEY}(?:\.new)?\(",
        lines=3,
        accept=lambda value: looks_random(value.removeprefix("0x")) and value.count("-") != 4,
        unless=is_stand_in,
        must_catch=(f'new SearchClient("shop", "«{noise(32, HEX)}»");',),
        must_keep=('Client("AbstractSingletonProxyFactoryBean")',),
    ),
)
