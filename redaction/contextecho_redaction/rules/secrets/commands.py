"""Secrets whose place on a command line gives them away."""

from __future__ import annotations

from collections.abc import Iterator

from contextecho_redaction.detect.spans import Span
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules.base import Match, Rule, has
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.rules.secrets.assignments import value_at
from contextecho_redaction.rules.secrets.values import (
    Holds,
    holds,
    is_chosen_password,
    is_odd_password,
    is_secret,
)
from contextecho_redaction.words.lexicon import is_common, is_wordy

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
        accept=is_chosen_password,
        must_catch=(f"echo '«{PASSWORD}»' | sudo -S reboot", f"echo root:«{PASSWORD}» | chpasswd"),
        must_keep=('echo "$TOKEN" | docker login --password-stdin',),
    ),
    Rule(
        "kubernetes-literal",
        Kind.CREDENTIAL,
        r"""--from-literal[= ]["']?[\w.-]{1,80}=["']?(?P<value>[^\s"']{6,999}+)""",
        trigger=r"--from-literal",
        accept=lambda value: is_odd_password(value) and not is_wordy(value),
        must_catch=(f"--from-literal=stripe=«{noise(24)}»",),
        must_keep=("--from-literal=mode=verbose",),
    ),
)
