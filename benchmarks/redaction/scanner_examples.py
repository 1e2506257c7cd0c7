#!/usr/bin/env python3
"""Scores redaction on two other projects' tests for secret scanners. Neither ships here: name their checkouts.

gitleaks (github.com/gitleaks/gitleaks): every positive example of its rules. They are made by Go code, so `go` must be
installed. A secret is caught when no 16 characters of it are left in a row.
leaky-repo (github.com/Plazmaz/leaky-repo): the lines that it counts as a risk. It gives only a count for each file,
so RISKS says which lines they are; that choice is model-labelled.
Each text is redacted alone, with no name model.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from contextecho_redaction import Options, redact_text

FRAGMENT = 16
MODULE = "github.com/zricethezav/gitleaks/v8"
CONFIG = """package config
import "regexp"
const AllowlistMatchAnd, AllowlistMatchOr = 0, 1
type Allowlist struct {
    Description, RegexTarget string; MatchCondition int; Paths, Regexes []*regexp.Regexp; StopWords []string
}
func (*Allowlist) ContainsStopWord(string) (bool, string) { return false, "" }
type Rule struct {
    RuleID, Description string; Entropy float64; SecretGroup int; Regex, Path *regexp.Regexp
    Keywords, Tags []string; Allowlists []*Allowlist
}
"""
PRINTER = """package utils
import ("encoding/json"; "os"; "sort"; "github.com/zricethezav/gitleaks/v8/config")
func Validate(rule config.Rule, texts []string, _ []string) *config.Rule {
    sort.Strings(texts)
    for _, text := range texts {
        groups := rule.Regex.FindStringSubmatch(text)
        secret := groups[rule.SecretGroup]
        for i := len(groups) - 1; i > 0 && rule.SecretGroup == 0; i-- {
            if groups[i] != "" { secret = groups[i] }
        }
        json.NewEncoder(os.Stdout).Encode([]string{rule.RuleID, text, secret})
    }
    return &rule
}
func ValidateWithPaths(rule config.Rule, _, _ map[string]string) *config.Rule { return &rule }
"""
DRAWER = """package secrets
import ("math/rand"; "regexp/syntax")
var random = rand.New(rand.NewSource(1))
func NewSecret(pattern string) string { tree, _ := syntax.Parse(pattern, syntax.Perl); return draw(tree) }
func draw(node *syntax.Regexp) (text string) {
    switch node.Op {
    case syntax.OpLiteral: return string(node.Rune)
    case syntax.OpAlternate: return draw(node.Sub[random.Intn(len(node.Sub))])
    case syntax.OpAnyCharNotNL: return NewSecret("[!-~]")
    case syntax.OpCharClass:
        for {
            c := rune(random.Intn(128))
            for i := 0; i < len(node.Rune); i += 2 { if node.Rune[i] <= c && c <= node.Rune[i+1] { return string(c) } }
        }
    case syntax.OpRepeat:
        for n := node.Min + random.Intn(max(1, node.Max-node.Min+1)); n > 0; n-- { text += draw(node.Sub[0]) }
    default:
        for _, part := range node.Sub { text += draw(part) }
    }
    return text
}
"""
SET = r"""["']? ?[:=] ?["']?([^\s"',]+)"""
BODY = r"^([A-Za-z0-9+/]{64})$"
RISKS = {
    ".bash_profile": rf"(?:SECRET_ACCESS_KEY|PASSWORD|API_KEY|TOKEN)(?!=\$){SET}",
    ".bashrc": rf"(?:PASSWORD|API_KEY|TOKEN){SET}",
    ".docker/.dockercfg": rf'"auth{SET}',
    ".docker/config.json": rf'"auth{SET}',
    ".esmtprc": r'^password "(.+)"',
    ".ftpconfig": rf'"pass(?:phrase)?{SET}',
    ".git-credentials": r"com:(.+)@",
    ".idea/WebServers.xml": rf"password{SET}",
    ".mozilla/firefox/logins.json": rf"encrypted\w+{SET}",
    ".netrc": r"password (\S+)",
    ".npmrc": rf"_auth(?:Token)?{SET}",
    ".remote-sync.json": rf"password{SET}",
    ".ssh/id_rsa": rf"KEY-----\n{BODY}",
    ".vscode/sftp.json": rf"password{SET}",
    "cloud/.credentials": rf"secret_access_key{SET}",
    "cloud/.s3cfg": rf"secret_key{SET}",
    "cloud/.tugboat": rf"api_key{SET}",
    "cloud/heroku.json": rf"API_KEY{SET}",
    "config": rf"PASS{SET}",
    "db/.pgpass": r"^localhost.*:(\S+)",
    "db/dbeaver-data-sources.xml": rf" password{SET}",
    "db/dump.sql": r"'(\$2y[^']+)'",
    "db/mongoid.yml": r"://\w+:(\w+)@",
    "db/robomongo.json": rf"(?:Password|Passphrase){SET}",
    "deployment-config.json": rf"password{SET}",
    "etc/shadow": r":(\$[^:]+):",
    "filezilla/filezilla.xml": r"<Pass\b[^>]*>([^<]+)",
    "filezilla/recentservers.xml": r"<Pass\b[^>]*>([^<]+)",
    "hub": rf"oauth_token{SET}",
    "misc-keys/cert-key.pem": rf"PRIVATE KEY-----\n{BODY}",
    "misc-keys/putty-example.ppk": rf"Private-Lines: \d+\n{BODY}",
    "proftpdpasswd": r":(\$[^:]+):",
    "sftp-config.json": rf'^ *"password{SET}',
    "ventrilo_srv.ini": rf"Password{SET}",
    "web/django/settings.py": r"SECRET_KEY = '(.+)'",
    "web/js/salesforce.js": r"login\('.+?', '(.+?)'",
    "web/ruby/config/master.key": r"(\w+)",
    "web/ruby/secrets.yml": rf"secret_key_base{SET}",
    "web/var/www/.env": rf"(?:APP_KEY|PASSWORD){SET}",
    "web/var/www/public_html/.htpasswd": r":(\S+)",
    "web/var/www/public_html/config.php": rf"dbpasswd{SET}",
    "web/var/www/public_html/wp-config.php": r"(?:PASSWORD|_KEY|_SALT)', +'(.+)'",
}


class Secret(NamedTuple):
    source: str
    value: str
    caught: bool


def redacted(text: str) -> str:
    return redact_text(text, Options(name_model=False))


def is_gone(value: str, before: str, after: str) -> bool:
    if len(value) < FRAGMENT:  # a short one, such as "admin", may stand elsewhere in the file as a plain word
        return after.count(value) < before.count(value)
    return not any(value[i : i + FRAGMENT] in after for i in range(len(value) - FRAGMENT + 1))


def gitleaks(checkout: Path) -> Iterator[Secret]:
    """Its rules are built in a temporary folder, with stand-ins that print each example and need no other module."""
    own = Path("cmd/generate/config")
    calls = "; ".join(re.findall(r"(?m)^\s*(rules\.\w+\(\)),", (checkout / own / "main.go").read_text("utf-8")))
    sources = {
        "go.mod": f"module {MODULE}\ngo 1.22\n",
        "main.go": f'package main\nimport "{MODULE}/{own}/rules"\nfunc main() {{ {calls} }}\n',
        "config/config.go": CONFIG,
        "cmd/generate/secrets/draw.go": DRAWER,
        f"{own}/utils/validate.go": PRINTER,
    }
    with tempfile.TemporaryDirectory() as folder:
        for part in (own / "rules", own / "utils", "regexp"):
            shutil.copytree(checkout / part, Path(folder, part))
        for name, source in sources.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(source)
        printed = subprocess.run(["go", "run", "."], cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    for rule, text, value in map(json.loads, printed.splitlines()):
        yield Secret(rule, value, is_gone(value, text, redacted(text)))


def leaky_repo(checkout: Path) -> Iterator[Secret]:
    for name, risk in RISKS.items():
        text = (checkout / name).read_text("utf-8")
        after = redacted(text)
        if not (values := re.findall(risk, text, re.MULTILINE)):
            raise SystemExit(f"{name} holds no line that RISKS describes. Check out commit 2e95135.")
        yield from (Secret(name, value, is_gone(value, text, after)) for value in values)


def report(name: str, secrets: list[Secret], *, verbose: bool) -> None:
    tried = Counter(secret.source for secret in secrets)
    missed = Counter(secret.source for secret in secrets if not secret.caught)
    for source, count in missed.items() if verbose else ():
        example = next(secret.value for secret in secrets if secret.source == source and not secret.caught)
        print(f"  {source}: missed {count} of {tried[source]}, such as {example!r:.70}")
    caught = len(secrets) - missed.total()
    whole = f"all of them in {len(tried) - len(missed)} of {len(tried)} rules or files"
    print(f"{name}: caught {caught} of {len(secrets)} ({caught / len(secrets):.1%}); {whole}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gitleaks", type=Path)
    parser.add_argument("leaky_repo", type=Path)
    parser.add_argument("--verbose", "-v", action="store_true", help="show a miss of each rule and file")
    args = parser.parse_args()
    report("gitleaks", list(gitleaks(args.gitleaks)), verbose=args.verbose)
    report("leaky-repo", list(leaky_repo(args.leaky_repo)), verbose=args.verbose)


if __name__ == "__main__":
    main()
