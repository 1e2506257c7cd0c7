"""Secrets whose place on a command line gives them away."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.kinds import Kind
from contextecho_redaction.rule_cache import compiled
from contextecho_redaction.rules.base import Match, Rule, before, has
from contextecho_redaction.rules.rows import Row, either, rows, with_any_spacing
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.rules.secrets.assignments import value_at
from contextecho_redaction.rules.secrets.names import SlotKind, slot_kind_of
from contextecho_redaction.rules.secrets.values import (
    found,
    in_a_password_slot,
    is_passphrase,
    shaped_like_a_password,
    weigh,
)
from contextecho_redaction.text.spans import Span
from contextecho_redaction.words.lexicon import is_common, is_stock_account, is_wordy

_ARGS = r"(?:[^\n|;&]|\\\n){0,300}?"
_ECHO = r"""(?:echo|printf)(?: -n)? ["']?(?:\w{1,32}:(?=\S+ ?\| ?(?:sudo )?chpasswd))?"""
_READS_A_PASSWORD = r"sudo -S|-stdin|chpasswd|--with-token|secret (?:set|put|create)"
_ENDS = r"""(?=["']|\S{1,99}(?:\r?$| [/>|;&-]))"""  # the command ends with this word, so it is not a sentence


def _command(name: str, command: str, up_to_the_password: str, example: str) -> Row:
    pattern = rf"\b(?:{command})(?= ){up_to_the_password}"
    return Row(name, pattern, rf"\b(?:{command}) ", example.format(f"«{PASSWORD}»"))


_PLACES = (
    _command(
        "mysql-or-archiver", r"mysql\w{0,6}|mariadb(?:-dump)?|7za?|unrar", rf"{_ARGS}\s-p", "mysql -u root -p{} shop"
    ),
    _command(
        "login-with-p",
        either(
            r"sshpass|(?:docker|podman|az|oc|registry|cf) login|twine|(?i:psexec)|\w+-keychain",
            r"mongo(?:sh|dump|restore|export|import)?|cqlsh|cypher-shell",
        ),
        rf"{_ARGS}\s-p ?",
        "docker login -u ci -p {}",
    ),
    _command("redis", r"redis-cli|valkey-cli", rf"{_ARGS}\s-a ", "redis-cli -a {} ping"),
    _command(
        "sqlcmd-or-zip", r"sqlcmd|bcp|ipmitool|unzip|zip|mosquitto_[ps]ub", rf"{_ARGS}\s-P ?", "sqlcmd -U sa -P '{}'"
    ),
    _command(
        "ldap-or-keychain",
        r"ldap(?:search|add|modify|whoami)|add-\w+-password",
        rf"{_ARGS}\s-w ?",
        "ldapsearch -x -w {}",
    ),
    _command("ssh-keygen", r"ssh-keygen", rf"{_ARGS}\s-[NP] ", "ssh-keygen -N {}"),
    _command("openssl", r"openssl", rf"{_ARGS}\s(?:pass:|-k )", "openssl pkcs12 -passin pass:{}"),
    _command(
        "curl",
        r"curl|https?|xh",
        rf"""{_ARGS}\s(?:-u ?|-U |-a |--(?:proxy-)?user(?: |=)|--auth(?: |=))["']?[^\s:"']{{0,80}}["']?:(?:["'](?=[^\s"']+(?!\S)))?""",
        "curl -s \\\n  -u 'admin:{}' localhost",
    ),
    _command("smbclient", r"smbclient", rf"{_ARGS}\s-U ?\S{{1,80}}%", "smbclient -U ops%{}"),
    _command(
        "htpasswd",
        r"htpasswd",
        r" -\w{0,3}b\w{0,3} (?:\S{1,99} ){1,2}(?=\S+ ?(?:$|[>|;&]))",
        "htpasswd -bc users ops {}",
    ),
    _command("github-secret", r"gh secret", rf"{_ARGS}\s(?:-b|--body)(?: |=)", "gh secret set DEPLOY --body {}"),
    _command("oracle", r"sqlplus|expdp|impdp", r" \w{1,40}/", "sqlplus scott/{}"),
    _command("powershell", r"ConvertTo-SecureString", r"(?: -String)? ", "ConvertTo-SecureString '{}' -AsPlainText"),
    _command("rabbitmq", r"rabbitmqctl", r" (?:add_user|change_password) \S{1,99} ", "rabbitmqctl add_user ops {}"),
    _command("windows-account", r"net user", r" \S{1,99} (?!/)" + _ENDS, "net user ops {} /add"),
    _command(
        "windows-share",
        r"net use",
        r" (?:\S{1,2} )?\\\S{1,200} (?:/\S{1,99} ){0,3}(?!/)" + _ENDS,
        r"net use Z: \\nas\a /user:ops {}",
    ),
    _command(
        "windows-tool",
        r"xfreerdp\d?|cmdkey|signtool|schtasks",
        rf"{_ARGS}\s/(?:r?p|pass)(?: |:)",
        "xfreerdp /u:ops /p:{}",
    ),
    _command("lftp", r"lftp", rf"{_ARGS}\s-u [\w.@-]{{1,80}},", "lftp -u ops,{} localhost"),
    _command(
        "snmp-client",
        r"snmp(?:bulk)?(?:walk|get|set)",
        rf"{_ARGS}\s-[cAX] ?(?!public\b|private\b)",
        "snmpwalk -v2c -c {} localhost",
    ),
    _command(
        "snmp-server",
        r"snmp-server community|r[ow]community",
        r" (?!public\b|private\b)(?=\S{0,40}\d|\S{1,40} R[OW]\b)",
        "snmp-server community {} RO",
    ),
    _command(
        "wifi",
        r"wpa_passphrase|setairportnetwork en\d",
        r""" (?:"[^"\n]{1,40}"|\S{1,40}) """ + _ENDS,
        "wpa_passphrase Office {}",
    ),
    _command(
        "minio",
        r"(?:mc|mcli) alias set",
        r" \S{1,99} http\S{1,200} \S{1,200} ",
        "mc alias set local http://localhost:9000 ops {}",
    ),
    _command("token-login", r"wandb|hf auth|huggingface-cli|cargo", r" login (?=\S{0,40}\d)", "wandb login {}"),
    _command("nuget", r"nuget push", rf"{_ARGS}\s-k ", "dotnet nuget push a.nupkg -k {}"),
    _command("redis-auth", r"AUTH", r" (?:\w+ )?(?=\S{0,40}\d\S*$)(?=\S{0,40}[a-z])", "AUTH {}"),
    _command(
        "aws-parameter",
        r"put-parameter",
        rf"{_ARGS}SecureString{_ARGS}--value(?: |=)",
        "aws ssm put-parameter --type SecureString --value {}",
    ),
    _command("redis-prompt", r"\d{4}>", r" (?i:auth) (?:\w+ (?=\S))?", "localhost:6379> AUTH {}"),
    _command("vault", r"vault", r" (?:login|operator unseal) (?=\S{0,40}\d)", "vault login {}"),
)


def _password_here(match: Match) -> Iterator[Span]:
    if place := value_at(match.string, match.end()):
        start, end, _ = place
        if not (value := match.string[start:end]).startswith("-"):
            yield from found(start, value, weigh(value, SlotKind.PASSWORD))


def _flag(match: Match) -> Iterator[Span]:
    if not (slot_kind := slot_kind_of(match["name"])) or not (place := value_at(match.string, match.end())):
        return
    start, end, quoted = place
    value = match.string[start:end]
    if not quoted and (app_password := compiled(r"[a-z]{4}(?: [a-z]{4}){3}\b").match(match.string, start)):
        value = value if is_wordy(app_password[0]) else app_password[0]  # Google shows them in four groups
    in_prose = has(r"^ [a-z]|^[.,]", match.string[end : end + 2]) or not before(match, 40).strip()
    plain = is_wordy(value) and not is_passphrase(value)
    more_words = (plain and (in_prose or has(r"[^s]s$", value))) or (is_common(value) and not is_stock_account(value))
    if not has(r"^-|^[A-Z_]+\]?$", value) and (quoted or not more_words):
        yield from found(start, value, weigh(value, slot_kind, name=match["name"]))


RULES = with_any_spacing(
    Rule(
        "long-flag",
        Kind.CREDENTIAL,
        r"(?<![\w-])--?(?P<name>[A-Za-z][\w-]{2,40}+) {1,4}",
        trigger=r"(?i)-[\w-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|auth) +[^\s-]",
        refine=_flag,
        must_catch=("login --password «swordfish» --verbose", f"keytool -storepass «{PASSWORD}»"),
        must_keep=("--password PASSWORD", "the --password option is ignored", "--token $TOKEN", "--key server.key"),
    ),
    *rows(
        Rule(
            "password-for",
            Kind.CREDENTIAL,
            "",
            lines=6,
            refine=_password_here,
            must_keep=tuple(str(place.example).replace(f"«{PASSWORD}»", "$PASSWORD") for place in _PLACES),
        ),
        *_PLACES,
    ),
    Rule(
        "piped-password",
        Kind.CREDENTIAL,
        rf"""{_ECHO}(?P<value>[^\s"'|]{{4,300}}+)["']? ?\|[^\n|]{{0,120}}?(?:{_READS_A_PASSWORD})""",
        trigger=_READS_A_PASSWORD,
        weigh=in_a_password_slot,
        must_catch=(f"echo '«{PASSWORD}»' | sudo -S reboot", f"echo root:«{PASSWORD}» | chpasswd"),
        must_keep=('echo "$TOKEN" | docker login --password-stdin',),
    ),
    Rule(
        "kubernetes-literal",
        Kind.CREDENTIAL,
        r"""--from-literal(?: |=)["']?[\w.-]{1,80}=["']?(?P<value>[^\s"']{6,999}+)""",
        trigger=r"--from-literal",
        weigh=shaped_like_a_password,
        must_catch=(f"--from-literal=stripe=«{noise(24)}»",),
        must_keep=("--from-literal=mode=verbose",),
    ),
)
