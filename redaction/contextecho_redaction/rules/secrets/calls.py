"""Secrets whose place in a program gives them away: SQL, login calls, and tests that type a password."""

from __future__ import annotations

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import GUTTER, Rule
from contextecho_redaction.rules.rows import Row, either, rows
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secrets.values import (
    is_chosen_password,
    is_code,
    is_odd_password,
    is_stand_in,
)
from contextecho_redaction.words.lexicon import is_wordy, looks_random

_TAKE_A_PASSWORD = either(
    r"(?:bcrypt|argon2|pwd_context|hasher)\.(?:hash|compare|verify)(?:sync)?|(?:hash|check)pw|passwordencoder\.encode",
    r"create_?(?:super)?user\w{0,20}|new (?:pdo|mysqli|sequelize)",
)
_LOG_IN = r"(?:login|auth|authenticate|credentials?|sign_?in\w{0,24}|connect(?:ion)?|wifi\.begin|softap|addap)"
_TAKE_A_KEY = either(
    r"client|credentials?|auth\w{0,12}|twilio|api|sdk|init|configure",
    r"wallet|from_key|sign|verify|jwt\.(?:en|de)code|hmac|cipher\w*|fernet",
)
_ARGUMENT = r"[^,()\n]{1,120},\s{0,20}"
_STRING = r"""(?P<quote>["'])(?P<value>[^\s"']{6,200}+)(?P=quote)"""
_WITH_A_DIGIT = r"""b?(?P<quote>["'])(?P<value>(?=[^\s"']{0,40}\d)[^\s"'@:=]{6,200}+|\w{2,40}@\d{2,6}\W?)(?P=quote)"""
_LAST_KEY = r"""b?(?P<quote>["'])(?P<value>[\w+/=-]{24,200}+)(?P=quote)\s{0,20}(?:\)|,(?!\s{0,20}["'][\w+/=-]{24}))"""

RULES = (
    Rule(
        "sql-password",
        Kind.CREDENTIAL,
        r"""(?i)\b(?:identified (?:with \w+ )?by|password(?<!['"]password)) N?(?P<quote>['"])(?P<value>[^\s'"]{3,200}+)(?P=quote)""",
        trigger=r"""(?i)(?: by|password) N?['"]""",
        accept=is_chosen_password,
        must_catch=("ALTER ROLE app WITH PASSWORD '«swordfish»';", f"CREATE USER a IDENTIFIED BY '«{PASSWORD}»';"),
        must_keep=("CREATE USER a IDENTIFIED BY '%s';",),
    ),
    Rule(
        "login-call",
        Kind.CREDENTIAL,
        rf"(?i){_LOG_IN} ?=? ?[(\[](?:[^,()\n]{{1,120}}, ?){{1,2}}?{_STRING} ?[,)\]]",
        trigger=rf"(?i){_LOG_IN} ?=? ?[(\[][^,()\n]+,",
        accept=is_odd_password,
        must_catch=(
            f'smtp.login("ops", "«{PASSWORD}»")',
            f"get(url, auth=('ops', '«{PASSWORD}»'))",
            f'WiFi.begin("Office", "«{PASSWORD}»");',
        ),
        must_keep=('connect(host, "primary")', 'login(user, "oauth2")'),
    ),
    Rule(
        "account-call",
        Kind.CREDENTIAL,
        rf"(?i){_TAKE_A_PASSWORD}\(\s{{0,20}}(?:{_ARGUMENT}){{0,3}}?(?<!user\w{{0,20}}\(\s{{0,20}}){_WITH_A_DIGIT}",
        trigger=rf"(?i)(?:{_TAKE_A_PASSWORD})\(",
        lines=4,
        accept=lambda value: is_odd_password(value) and not is_wordy(value),
        must_catch=(
            f"await bcrypt.hash('«{PASSWORD}»', 10)",
            f"create_superuser('admin', 'admin@example.com', '«{PASSWORD}»')",
            f"new PDO('mysql:host=db1;dbname=shop', 'app', '«{PASSWORD}»');",
        ),
        must_keep=("bcrypt.hash(password, 10)", "create_user('user123', 'user123@example.com')"),
    ),
    *rows(
        Rule(
            "password-prompt",
            Kind.CREDENTIAL,
            r"""(?P<value>[^\s"'\\]{6,200}+)""",
            lines=1,
            accept=lambda value: is_odd_password(value) and not is_code(value) and not is_wordy(value),
            must_keep=('expect "Password:"\nsend "$pw\\r"', "[sudo] password for root: Sorry, try again."),
        ),
        Row(
            "answered-by-expect",
            rf"""assword[^\n]{{0,30}}?(?:\r?\n{GUTTER}| \{{ ?)(?:\w{{1,20}}\.sendline\(|send(?: --)? )["']""",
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
            accept=lambda value: is_odd_password(value) and not is_wordy(value),
            must_keep=("passwordField.fill(user.password)", "page.fill('#password', 'wrong-password')"),
        ),
        Row(
            "after-its-field",
            r"(?i:passw(?:or)?d[^\n;]{0,40}?\.(?:type\w{0,4}|fill|send_?keys|set_?value|(?:set|enter)_?text|pressSequentially)\()",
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
        rf"(?i){_TAKE_A_KEY}(?:\.new)?\(\s{{0,20}}(?:{_ARGUMENT}){{0,2}}?{_LAST_KEY}",
        trigger=rf"(?i){_TAKE_A_KEY}(?:\.new)?\(",
        lines=3,
        accept=lambda value: (
            looks_random(value.removeprefix("0x")) and not is_stand_in(value) and value.count("-") != 4
        ),
        must_catch=(f'new SearchClient("shop", "«{noise(32, HEX)}»");',),
        must_keep=('Client("AbstractSingletonProxyFactoryBean")',),
    ),
)
