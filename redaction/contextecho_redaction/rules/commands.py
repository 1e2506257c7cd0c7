"""Secrets whose place gives them away: command lines, SQL, login calls and sentences."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.lexicon import is_common, is_known, is_wordy, looks_random
from contextecho_redaction.rules.assignments import value_at
from contextecho_redaction.rules.base import GUTTER, Match, Rule, after, compiled, has, span_of
from contextecho_redaction.rules.samples import HEX, PASSWORD, noise
from contextecho_redaction.rules.secret_values import (
    KEY_WORDS,
    PASSWORD_WORDS,
    SEGMENTED,
    Holds,
    holds,
    is_code,
    is_password_like,
    is_secret,
    is_stand_in,
)
from contextecho_redaction.spans import Span

_ARGS = r"(?:[^\n|;&]|\\\n){0,300}?"
_ENDS = r"""(?=["']|\S{1,99}(?:\r?$| [/>|;&-]))"""  # the command ends with this word, so it is not a sentence
# A command, what follows it up to the password, and an example.
_PLACES = (
    (r"mysql\w{0,6}|mariadb(?:-dump)?|7za?|unrar", rf"{_ARGS}\s-p", "mysql -u root -p{} shop"),
    (
        r"sshpass|(?:docker|podman|az|oc|registry|cf) login|mongo(?:sh|dump|restore|export|import)?|twine"
        r"|cqlsh|cypher-shell|(?i:psexec)|\w+-keychain",
        rf"{_ARGS}\s-p ?",
        "docker login -u ci -p {}",
    ),
    (r"redis-cli|valkey-cli", rf"{_ARGS}\s-a ", "redis-cli -a {} ping"),
    (r"sqlcmd|bcp|ipmitool|unzip|zip|mosquitto_[ps]ub", rf"{_ARGS}\s-P ?", "sqlcmd -U sa -P '{}'"),
    (r"ldap(?:search|add|modify|whoami)|add-\w+-password", rf"{_ARGS}\s-w ?", "ldapsearch -x -w {}"),
    (r"ssh-keygen", rf"{_ARGS}\s-[NP] ", "ssh-keygen -N {}"),
    (r"openssl", rf"{_ARGS}\s(?:pass:|-k )", "openssl pkcs12 -passin pass:{}"),
    (
        r"curl|https?|xh",
        rf"""{_ARGS}\s(?:-u ?|-U |-a |--(?:proxy-)?user[ =]|--auth[ =])["']?[^\s:"']{{0,80}}:""",
        "curl -s \\\n  -u 'admin:{}' localhost",
    ),
    (r"smbclient", rf"{_ARGS}\s-U ?\S{{1,80}}%", "smbclient -U ops%{}"),
    (r"htpasswd", r" -\w{0,3}b\w{0,3} (?:\S{1,99} ){1,2}(?=\S+ ?(?:$|[>|;&]))", "htpasswd -bc users ops {}"),
    (r"gh secret", rf"{_ARGS}\s(?:-b|--body)[ =]", "gh secret set DEPLOY --body {}"),
    (r"sqlplus|expdp|impdp", r" \w{1,40}/", "sqlplus scott/{}"),
    (r"ConvertTo-SecureString", r"(?: -String)? ", "ConvertTo-SecureString '{}' -AsPlainText"),
    (r"rabbitmqctl", r" (?:add_user|change_password) \S{1,99} ", "rabbitmqctl add_user ops {}"),
    (r"net user", r" \S{1,99} (?!/)" + _ENDS, "net user ops {} /add"),
    (r"net use", r" (?:\S{1,2} )?\\\S{1,200} (?:/\S{1,99} ){0,3}(?!/)" + _ENDS, r"net use Z: \\nas\a /user:ops {}"),
    (r"xfreerdp\d?|cmdkey|signtool|schtasks", rf"{_ARGS}\s/(?:r?p|pass)[: ]", "xfreerdp /u:ops /p:{}"),
    (r"lftp", rf"{_ARGS}\s-u [\w.@-]{{1,80}},", "lftp -u ops,{} localhost"),
    (r"snmp(?:bulk)?(?:walk|get|set)", rf"{_ARGS}\s-[cAX] ?(?!public\b|private\b)", "snmpwalk -v2c -c {} localhost"),
    (
        r"snmp-server community|r[ow]community",
        r" (?!public\b|private\b)(?=\S{0,40}\d|\S{1,40} R[OW]\b)",
        "snmp-server community {} RO",
    ),
    (
        r"wpa_passphrase|setairportnetwork en\d",
        r""" (?:"[^"\n]{1,40}"|\S{1,40}) """ + _ENDS,
        "wpa_passphrase Office {}",
    ),
    (
        r"(?:mc|mcli) alias set",
        r" \S{1,99} http\S{1,200} \S{1,200} ",
        "mc alias set local http://localhost:9000 ops {}",
    ),
    (r"wandb|hf auth|huggingface-cli|cargo", r" login (?=\S{0,40}\d)", "wandb login {}"),
    (r"nuget push", rf"{_ARGS}\s-k ", "dotnet nuget push a.nupkg -k {}"),
    (r"AUTH", r" (?:\w+ )?(?=\S{0,40}\d\S*$)(?=\S{0,40}[a-z])", "AUTH {}"),
    (r"vault", r" (?:login|operator unseal) (?=\S{0,40}\d)", "vault login {}"),
)
_TAKE_A_PASSWORD = (
    r"(?:bcrypt|argon2|pwd_context|hasher)\.(?:hash|compare|verify)(?:sync)?|(?:hash|check)pw|passwordencoder\.encode"
    r"|create_?(?:super)?user\w{0,20}|new (?:pdo|mysqli|sequelize)"
)
_BETWEEN = r"""(?:[ ,:=(*-]{1,4}+(?:\w+@[\w.-]++|[\p{L}'’-]{1,20}+)){0,7}?[ \t,:=*>→-]{0,5}+(?:\n{1,2} {0,8})?"""


def _password_here(match: Match) -> Iterator[Span]:
    if found := value_at(match.string, match.end()):
        start, end, _ = found
        value = match.string[start:end]
        if not value.startswith("-") and is_secret(value, Holds.PASSWORD, literal=True, setting=True):
            yield Span(start, end, Kind.CREDENTIAL, value)


def _flag(match: Match) -> Iterator[Span]:
    promise = holds(match["name"])
    if promise and (found := value_at(match.string, match.end())):
        start, end, quoted = found
        value = match.string[start:end]
        more_words = (not quoted and has(r"^ [a-z]", match.string[end : end + 2]) and is_wordy(value)) or is_common(
            value
        )
        usage = has(r"^-|^[A-Z_]+\]?$", value)
        if not usage and not more_words and is_secret(value, promise, literal=True):
            yield Span(start, end, Kind.CREDENTIAL, value)


def _chosen_password(value: str) -> bool:
    return is_secret(value, Holds.PASSWORD, literal=True)


def _odd_password(value: str) -> bool:
    return is_password_like(value) and not is_stand_in(value) and not has(r"^[a-z_.]+\d?$|@\w+\.", value)


def _in_a_sentence(match: Match) -> Iterator[Span]:
    """The first odd-looking word soon after "password" or "key", with only plain words between."""
    password = match["password"] is not None
    candidates = compiled(r"""(?P<quote>["'`“‘]?)(?P<value>[!#-&(*+A-Za-z0-9@_~^][!#-&(-;=?-_a-~]{3,300}+)""")
    for found in candidates.finditer(match.string, match.end(), match.end() + 400):
        between = match.string[match.end() : found.start()]
        if not compiled(_BETWEEN).fullmatch(between) and not has(r"^[\p{Lo}\p{Lm} :「『【]{0,10}$", between):
            return
        value = found["value"].rstrip(".,;:)?*")
        said = has(r"(?i)(?:\b(?:is|was|to|be|now|ist|lautet|est|es|é|use|try)|[:=是为は는은])[ :「『【\n]*$", between)
        if has(
            r"(?i)commit|hash|sha|\bid\b|uuid|version|file|line|fingerprint|checksum|column|field|named?\b", between
        ):
            return
        if "\n" in between and not said:
            said = password and has(r"^\W+$", between) and has(r"^\W?$", after(found, 3))  # alone under a heading
            if not said:
                return
        if between.endswith("["):
            return  # the next section of an INI file
        if has(r"[=(]", between) and "密" not in between:
            return  # code, which other rules read
        if found["value"].endswith(":") and "@" in value:
            continue  # whose password it is
        if is_stand_in(value) or is_code(found["value"]) or has(r"=[^=]|^[\w+]+:|,", value):
            continue
        if password:
            strong = is_password_like(value) and (said or (has(r"[A-Z]", value) and has(r"\d", value)))
            strong = strong and not has(r"^[a-z]+(?:_[a-z0-9]+)+$", value)
            named = has(r"(?i)\b(?:is|was)[ :]+$", between) and len(value) >= 6 and value.isalnum()
            secret = strong or (named and (bool(found["quote"]) or not is_wordy(value)) and _chosen_password(value))
            secret = secret or (said and value.isdigit() and len(between) < 8 and "\n" not in between)
        else:
            secret = looks_random(value, 16) and has(r"^[\w+/=.-]+$", value) and (said or len(between) < 12)
            secret = secret and has(r"\d", value) and not has(SEGMENTED, value)
        if secret:
            yield Span(found.start("value"), found.start("value") + len(value), Kind.CREDENTIAL, value)
            return


def _before_its_name(match: Match) -> Iterator[Span]:
    value = match["value"]
    odd = looks_random(value, 20) or (match["word"].startswith("pass") and _odd_password(value))
    if odd and not is_code(value) and not is_stand_in(value):
        yield span_of(match, Kind.CREDENTIAL)


def _seed_phrase(match: Match) -> Iterator[Span]:
    words = match["value"].split()
    if all(map(is_known, words)) and not {"the", "and", "that", "with", "for", "are"} & set(words):
        yield span_of(match, Kind.CREDENTIAL)


RULES = (
    Rule(
        "long-flag",
        Kind.CREDENTIAL,
        r"(?<![\w-])--?(?P<name>[A-Za-z][\w-]{2,40}+) {1,4}",
        trigger=r"(?i)-[\w-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth) +[^\s-]",
        refine=_flag,
        must_catch=("login --password «swordfish» --verbose", f"keytool -storepass «{PASSWORD}»"),
        must_keep=("--password PASSWORD", "the --password option is ignored", "--token $TOKEN", "--key server.key"),
    ),
    *(
        Rule(
            f"command-{number}",
            Kind.CREDENTIAL,
            rf"\b(?:{command})(?= ){flag}",
            trigger=rf"\b(?:{command}) ",
            lines=6,
            refine=_password_here,
            must_catch=(example.format(f"«{PASSWORD}»"),),
            must_keep=(example.format("$PASSWORD"),),
        )
        for number, (command, flag, example) in enumerate(_PLACES, 1)
    ),
    Rule(
        "piped-password",
        Kind.CREDENTIAL,
        r"""(?:echo|printf)(?: -n)? ["']?(?:\w{1,32}:(?=\S+ ?\| ?(?:sudo )?chpasswd))?(?P<value>[^\s"'|]{4,300}+)["']? ?\|"""
        r"[^\n|]{0,120}?(?:sudo -S|-stdin|--stdin|chpasswd|--with-token|secret (?:set|put|create))",
        trigger=r"sudo -S|-stdin|chpasswd|--with-token|secret (?:set|put|create)",
        accept=_chosen_password,
        must_catch=(f"echo '«{PASSWORD}»' | sudo -S reboot", f"echo root:«{PASSWORD}» | chpasswd"),
        must_keep=('echo "$TOKEN" | docker login --password-stdin',),
    ),
    Rule(
        "sql-password",
        Kind.CREDENTIAL,
        r"""(?i)\b(?:identified (?:with \w+ )?by|password(?<!['"]password)) N?(?P<quote>['"])(?P<value>[^\s'"]{3,200}+)(?P=quote)""",
        trigger=r"""(?i)(?: by|password) N?['"]""",
        accept=_chosen_password,
        must_catch=("ALTER ROLE app WITH PASSWORD '«swordfish»';", f"CREATE USER a IDENTIFIED BY '«{PASSWORD}»';"),
        must_keep=("CREATE USER a IDENTIFIED BY '%s';",),
    ),
    Rule(
        "login-call",
        Kind.CREDENTIAL,
        r"""(?i)(?:login|auth|authenticate|credentials?|sign_?in\w{0,24}|connect(?:ion)?|wifi\.begin|softap|addap) ?=? ?[(\[]"""
        r"""(?:[^,()\n]{1,120}, ?){1,2}?(?P<quote>["'])(?P<value>[^\s"']{6,200}+)(?P=quote) ?[,)\]]""",
        trigger=r"""(?i)(?:login|auth|authenticate|credentials?|sign_?in\w*|connect(?:ion)?|wifi\.begin|softap|addap) ?=? ?[(\[][^,()\n]+,""",
        accept=_odd_password,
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
        rf"""(?i)(?:{_TAKE_A_PASSWORD})\(\s{{0,20}}(?:[^,()\n]{{1,120}},\s{{0,20}}){{0,3}}?"""
        r"""(?<!user\w{0,20}\(\s{0,20})"""
        r"""b?(?P<quote>["'])(?P<value>(?=[^\s"']{0,40}\d)[^\s"'@:=]{6,200}+|\w{2,40}@\d{2,6}\W?)(?P=quote)""",
        trigger=rf"(?i)(?:{_TAKE_A_PASSWORD})\(",
        lines=4,
        accept=lambda value: _odd_password(value) and not is_wordy(value),
        must_catch=(
            f"await bcrypt.hash('«{PASSWORD}»', 10)",
            f"create_superuser('admin', 'admin@example.com', '«{PASSWORD}»')",
            f"new PDO('mysql:host=db1;dbname=shop', 'app', '«{PASSWORD}»');",
        ),
        must_keep=("bcrypt.hash(password, 10)", "create_user('user123', 'user123@example.com')"),
    ),
    Rule(
        "answered-prompt",
        Kind.CREDENTIAL,
        rf"""(?:assword[^\n]{{0,30}}?(?:\r?\n{GUTTER}| \{{ ?)(?:\w{{1,20}}\.sendline\(|send(?: --)? )["']"""
        r"""|(?i:password|passphrase) for (?:key |user )?[^\s]{1,200}: )(?P<value>[^\s"'\\]{6,200}+)""",
        trigger=r"""send(?: --)? ["']|\.sendline\(|(?i:pass(?:word|phrase)) for """,
        lines=1,
        accept=lambda value: _odd_password(value) and not is_code(value) and not is_wordy(value),
        must_catch=(f'expect "assword:"\nsend "«{PASSWORD}»\\r"', f"Password for 'https://ci@localhost': «{PASSWORD}»"),
        must_keep=('expect "Password:"\nsend "$pw\\r"', "[sudo] password for root: Sorry, try again."),
    ),
    Rule(
        "typed-password",
        Kind.CREDENTIAL,
        r"""(?i)(?:passw(?:or)?d[^\n;]{0,40}?\.(?:type\w{0,4}|fill|send_?keys|set_?value|set_?text|enter_?text|pressSequentially)\("""
        r"""|(?:\.type|\.fill|fill_?in)\b[^\n;]{0,60}?passw(?:or)?d[^\n;,]{0,30}, (?:with: )?)"""
        r"""(?P<quote>["'])(?P<value>[^\s"']{6,200}+)(?P=quote)""",
        trigger=r"(?i)passw(?:or)?d[^\n]*\.(?:type|fill|send|set|enter|press)|(?:\.type|\.fill|fill_?in)[^\n]*passw",
        accept=lambda value: _odd_password(value) and not is_wordy(value),
        must_catch=(
            f"cy.get('input[type=password]').type('«{PASSWORD}»')",
            f'driver.find_element(By.ID, "password").send_keys("«{PASSWORD}»")',
            f"await user.type(screen.getByLabelText(/password/i), '«{PASSWORD}»')",
            f'fill_in "Password", with: "«{PASSWORD}»"',
        ),
        must_keep=("passwordField.fill(user.password)", "page.fill('#password', 'wrong-password')"),
    ),
    Rule(
        "client-call",
        Kind.CREDENTIAL,
        r"""(?i)(?:client|credentials?|auth\w{0,12}|twilio|api|sdk|init|configure|wallet|from_key|sign|verify|jwt\.(?:en|de)code|hmac|cipher\w*|fernet)(?:\.new)?\(\s{0,20}(?:[^,()\n]{1,120},\s{0,20}){0,2}?"""
        r"""b?(?P<quote>["'])(?P<value>[\w+/=-]{24,200}+)(?P=quote)\s{0,20}(?:\)|,(?!\s{0,20}["'][\w+/=-]{24}))""",
        trigger=r"""(?i)(?:client|credentials?|auth\w*|twilio|api|sdk|init|configure|wallet|from_key|sign|verify|jwt\.(?:en|de)code|hmac|cipher\w*|fernet)(?:\.new)?\(""",
        lines=3,
        accept=lambda value: (
            looks_random(value.removeprefix("0x")) and not is_stand_in(value) and value.count("-") != 4
        ),
        must_catch=(f'new SearchClient("shop", "«{noise(32, HEX)}»");',),
        must_keep=('Client("AbstractSingletonProxyFactoryBean")',),
    ),
    Rule(
        "user-and-password",
        Kind.CREDENTIAL,
        r"(?i)^[\w.*-]{1,99}:(?:\d{4,5}|\*):[\w*-]{1,63}:[\w-]{1,63}:(?P<value>\S{6,200})$"
        r"|\b(?:log ?in|creds|credentials|sign in)\b[\w :]{0,24}? `?[\w.@+-]{2,60}`?(?: ?/ ?|:| and )`?(?P<value>[^\s`/]{6,99})(?<![.,;)])"
        r"|\b[\w.-]{1,60}:(?P<value>[^\s@:]{6,99})@tcp\(|jdbc:oracle:\w{1,8}:\w{1,40}/(?P<value>[^\s@]{6,99})@",
        trigger=r"(?i):(?:\d{4,5}|\*):[\w*-]+:[\w-]+:|(?:log ?in|creds|credentials|sign in)[ :]|@tcp\(|jdbc:oracle:",
        accept=lambda value: _odd_password(value) and not is_code(value) and not is_wordy(value),
        must_catch=(
            f"db:5432:shop:app:«{PASSWORD}»",
            f"log in with admin / «{PASSWORD}».",
            f"app:«{PASSWORD}»@tcp(db)/x",
            f"jdbc:oracle:thin:app/«{PASSWORD}»@//localhost:1521/XE",
        ),
        must_keep=("log in with the oauth2/oidc flow", "login and src/auth.py"),
    ),
    Rule(
        "sentence",
        Kind.CREDENTIAL,
        rf"(?i)(?<![a-z_.<])(?:(?P<password>{PASSWORD_WORDS}|pw|pwd|pin(?: code)?(?= is))|{KEY_WORDS}|token|key|secret)s?(?![a-z_])",
        trigger=rf"(?i)(?:{PASSWORD_WORDS}|{KEY_WORDS}|\bpwd?\b|\bpin (?:code )?is)"
        r"|(?:token|key|secret)s?[ :,][^\n]*[\w+/-]{16}|(?:token|key|secret)(?: is)?: ?\n",
        refine=_in_a_sentence,
        must_catch=(
            f"the password for the staging box is «{PASSWORD}», try again",
            "I changed my password to «hunter22».",
            f"here is the API key:\n«{noise(32, HEX)}»",
            f"密码是«{PASSWORD}»，别外传",
        ),
        must_keep=(
            "The password is wrong, and the token is expired.",
            "The password is hashed with bcrypt and sha256.",
            f"the token fix is in commit {noise(40, HEX)}",
        ),
    ),
    Rule(
        "password-then-its-name",
        Kind.CREDENTIAL,
        r"""(?<!\S)["'`]?(?P<value>[^\s"'`]{6,200}+)["'`]? (?:is|as|was) (?:[a-z']{1,12} ){0,3}(?P<word>password|passphrase|token|key)\b""",
        trigger=r" (?:is|as|was) [a-z' ]*(?:password|passphrase|token|key)",
        refine=_before_its_name,
        must_catch=(f"use «{PASSWORD}» as the admin password",),
        must_keep=("use user_id2 as the key, and argon2 as the password hash",),
    ),
    Rule(
        "kubernetes-literal",
        Kind.CREDENTIAL,
        r"""--from-literal[= ]["']?[\w.-]{1,80}=["']?(?P<value>[^\s"']{6,999}+)""",
        trigger=r"--from-literal",
        accept=lambda value: _odd_password(value) and not is_wordy(value),
        must_catch=(f"--from-literal=stripe=«{noise(24)}»",),
        must_keep=("--from-literal=mode=verbose",),
    ),
    Rule(
        "one-time-code",
        Kind.CREDENTIAL,
        r"(?i)(?:verification|one-time|2fa|mfa|security|login|recovery|backup) codes?(?: is| are)?[: \n]{1,4}"
        r"(?P<value>\d{3} ?\d{3,5}\b|(?:\w{4,5}-\w{4,5}\b[ ,\n]{0,2}){1,16}(?<=\w))",
        trigger=r"(?i)(?:verification|one-time|2fa|mfa|security|login|recovery|backup) code",
        lines=16,
        accept=lambda value: not is_wordy(value) and value != "123456",
        must_catch=("Your verification code is «598 321».", "recovery codes: «o3pxa-70e4h fi4zv-tmdr1»"),
        must_keep=("the login code works-fine here",),
    ),
    Rule(
        "seed-phrase",
        Kind.CREDENTIAL,
        r"""(?i:mnemonic|(?:seed|recovery)[ _](?:phrase|words))(?: is)?["':= \n]{1,6}(?P<value>(?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b""",
        trigger=r"(?i)mnemonic|(?:seed|recovery)[ _](?:phrase|words)",
        lines=2,
        refine=_seed_phrase,
        must_catch=(f"seed phrase: «{' '.join(['lamp', 'river', 'orbit'] * 4)}»",),
        must_keep=("seed phrase: the words that you wrote down and kept safe from other people here",),
    ),
)
