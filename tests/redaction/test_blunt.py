import base64
import json
import socket
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from contextecho_redaction import Check, Options, redact_text
from contextecho_redaction.audit.blunt import WORTH_ASKING, outside, sightings
from contextecho_redaction.token_scanner import ScannerUnavailable
from tests.support import github_token, noise

KEY = "PRIVATE " + "KEY-----"
JWT = ".".join(
    [base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") for part in ({"alg": "HS256"}, {"n": 81})]
    + [noise(43)]
)
PASSWORDS = ["@Sunshine1", "monkey-orange-summer", "RocketGuitarSilver", "dragon42", noise(16)]
SLOTS = [
    "DB_PASSWORD={}",
    '"password":   "{}"',
    r"{{\"passwd\": \"{}\"}}",
    "Server=db;Uid=sa;Pwd={};",
    "CREATE ROLE r WITH LOGIN PASSWORD '{}';",
    "tool --password {} run",
    "mysql -u root -p'{}' shop",
    "curl -s -u admin:{} localhost",
    "<password>{}</password>",
]
PLANTED = [
    (Check.EMAIL, "write to {}.", "olu88@gmail.com"),
    (Check.EMAIL, "邮箱{}谢谢", "i.kovarik@tavolino.co.uk"),
    (Check.HOME_PATH, "cat /home/{}/notes", "ivarga"),
    (Check.HOME_PATH, r"C:\\Users\\{}\\AppData", "Noémie"),
    (Check.HOME_PATH, "projects/-Users-{}-code-app", "ivarga"),
    (Check.USERNAME, "{}:~/src$ ls", "ivarga@thinkpad"),
    (Check.USERNAME, "{} src % ls", "ivarga@Ilonas-Air"),
    (Check.USERNAME, "ssh -p 22 {}", "deploy@kestrel"),
    (Check.USERNAME, "-rw-r--r--@ 1 {} staff 12 a.txt", "tbrindle"),
    (Check.PROVIDER_TOKEN, "use {} for now", github_token()),
    (Check.PROVIDER_TOKEN, "密钥是{}。", "glpat-" + noise(20)),
    (Check.PROVIDER_TOKEN, "a provider that no list names: {}", "zq_live_" + noise(32)),
    (Check.PROVIDER_TOKEN, "role {}", "ASIA" + noise(16, alphabet="ABCDEFGHJKLMNPQRSTUVWXYZ234567")),
    (Check.PRIVATE_KEY, f"-----BEGIN OPENSSH {KEY}\n{{}}\n-----END OPENSSH {KEY}", noise(64)),
    *[(Check.CREDENTIAL, slot, password) for slot in SLOTS for password in PASSWORDS],
    (Check.CREDENTIAL, "postgres://app:{}@localhost/shop", "dragon42"),
    (Check.CREDENTIAL, "client_secret: {}", noise(24)),
    (Check.BEARER, "curl -H 'X: Bearer {}'", noise(40)),
    (Check.BEARER, "got {} back", JWT),
    (Check.BEARER, "Cookie: theme=dark; sid={}", noise(26)),
    (Check.ADDRESS, "from {}.", "52.14.200.9"),
    (Check.ADDRESS, "http://{}:8080/", "10.42.7.19"),
    (Check.ADDRESS, "inet6 {}/64", "2a01:4f8:c17:b8f::2"),
    (Check.ADDRESS, "ether {} up", "3c:22:fb:9a:41:d7"),
    (Check.PHONE, "ring {}", "+44 20 7946 0123"),
    (Check.PHONE, "ring {}.", "(415) 867-2930"),
    (Check.PHONE, '"phone": "{}"', "0171 9482716"),
    (Check.PAYMENT, "card {} declined", "4539 1488 0343 6467"),
    (Check.PAYMENT, "pay {} now", "DE89 3704 0044 0532 0130 00"),
    (Check.PAYMENT, "pay {} now", "NL91ABNA0417164300"),
    (Check.PAYMENT, "mine is {}", "536-90-4399"),
    (Check.PAYMENT, "SSN {}", "536904399"),
    (Check.PAYMENT, "mine is {}", "JG 10 37 59 A"),
    (Check.PAYMENT, "NHS number {}", "943 476 5919"),
    (Check.PAYMENT, "DNI {}", "55417826Q"),
    (Check.PAYMENT, "NIE {}", "X9613851N"),
    (Check.PAYMENT, "codice {}", "RSSMRA85T10A562S"),
    (Check.PAYMENT, "PESEL {}", "44051401359"),
    (Check.PAYMENT, "Aadhaar {}", "3998 7654 3211"),
    (Check.PAYMENT, "PAN {}", "AFZPK7190K"),
    (Check.PAYMENT, "NRIC {}", "S2740116C"),
    (Check.PAYMENT, "hetu {}", "131052-308T"),
    (Check.URL, "https://{}/browse/OPS-12", "jira.apollo.fr"),
    (Check.URL, "https://{}/wiki", "tavolino.atlassian.net"),
    (Check.URL, "ping {}", "db2.tavolino.internal"),
    (Check.URL, "origin\thttps://{}.git (fetch)", "github.com/max/kovadure"),
]
HARMLESS = [
    "password = args.password; token: string; secret: Optional[str] = None; api_key=api_key",
    'DB_PASSWORD=${DB_PASSWORD} PASSWORD=$PW password: "{{ vault_pw }}" API_KEY=your-key-here PWD=/srv/app',
    "--- PASS: TestLogin2 (0.01s)\nif password == other: max_tokens=4096",
    "react@18.2.0 actions/checkout@v4 icon@2x.png user@example.com noreply@anthropic.com git@github.com",
    "src/pages/home/Banner.tsx /home/runner/work /Users/you/code -rw-r--r-- 1 root root 0 a",
    "127.0.0.1 0.0.0.0 8.8.8.8 192.0.2.7 10.0.0.0/8 Chrome/126.0.6478.57 version 4.10.0.84 Face::add ::1 12:30:45",
    "1766668169123 2026-12-25 0.4539148803436467 4539 1488 0343 6468 4242 4242 4242 4242 +1 415 555 0123",
    "widths 1200 4539 1488 0343 6467 980",
    "https://docs.python.org/3/ https://github.com/pallets/flask http://localhost:3000 jdk.nashorn.internal.ir",
    f"-----BEGIN {KEY}\n...\n-----END {KEY} Bearer authentication-scheme sha512-{noise(86)}==",
    "PASSWORD=<SECRET_1> /Users/<USER>/a <EMAIL_2> git@<HOST_1>:<REPO_1>.git https://wiki.<HOST_2>/",
    f'"token": "00000000-1a2b-4c3d-8e4f-5a6b7c8d9e0f" "secret": "msg_anon{noise(20, alphabet="0123456789abcdef")}"',
]


def asked(text):
    return {(seen.check, seen.text) for _, seen in sightings([text]) if seen.weight >= WORTH_ASKING}


@pytest.mark.parametrize(("check", "frame", "value"), PLANTED, ids=range(len(PLANTED)))
def test_a_planted_value_is_worth_asking_about(check, frame, value):
    assert (check, value) in asked(frame.format(value))


def test_every_check_that_needs_no_learned_value_is_planted():
    assert {check for check, _, _ in PLANTED} == set(Check) - {Check.IDENTITY, Check.TERM}


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_ordinary_text_raises_no_question(text):
    assert asked(text) == set()


def test_what_redaction_writes_raises_no_question():
    text = f"olu88@gmail.com /home/ivarga/a\nTOKEN={github_token()}\nssh ivarga@52.14.200.9\nBearer {noise(40)}"
    assert len(asked(text)) >= 4
    assert asked(redact_text(text, Options(name_model=False))) == set()


def test_a_link_is_named_by_its_host_and_a_repository_by_its_owner_too():
    texts = ["git@gitlab.com:max/kovadure.git", "https://github.com/pallets/flask/pull/4", "https://React.dev/learn"]
    assert [seen.text for _, seen in sightings(texts)] == [
        "gitlab.com/max/kovadure",
        "github.com/pallets/flask",
        "react.dev",
    ]


def test_each_sighting_names_its_own_string_and_none_spans_two():
    texts = ["é" * 50, github_token(1), "", "password:", "dragon42", "\ud800 52.14.200.9 52.14.200.9", github_token(1)]
    assert [(index, seen.text) for index, seen in sightings(texts)] == [
        (1, github_token(1)),
        (5, "52.14.200.9"),
        (6, github_token(1)),
    ]


def test_a_value_is_whole_however_long_it_or_its_line_is():
    token = noise(900)
    assert asked(f"{'a=b;' * 50_000} Bearer {token} {'c ' * 50_000}") == {(Check.BEARER, token)}


def test_a_sighting_does_not_print_its_value():
    assert "dragon42" not in repr(sightings(["DB_PASSWORD=dragon42"])[0])


@settings(deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from([*SLOTS, *(p[2] for p in PLANTED), *"\n\0:@/'\"é"]), max_size=6).map("".join)))
def test_any_mixture_gives_sightings_in_range(texts):
    assert all(seen.text and 0 <= index < len(texts) and 0 < seen.weight <= 1 for index, seen in sightings(texts))


def test_no_list_of_endings_is_fetched(monkeypatch):
    calls = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *args, **_: calls.append(args) or [])
    outside._endings.cache_clear()
    assert asked("olu88@tavolino.or.jp self@matrix.transposed") == {(Check.EMAIL, "olu88@tavolino.or.jp")}
    assert calls == []


def test_presidio_is_loaded_only_for_a_candidate():
    program = (
        "import sys; from contextecho_redaction.audit.blunt import sightings\n"
        "for text in sys.argv[1:]: sightings([text]); print('presidio_analyzer' in sys.modules)"
    )
    plain = "olu88@tavolino.or.jp user@example.com react@18.2.0 1766668169123 4242 4242 4242 4242 52.14.200.9"
    plain += " card 4728779608739021, dump BE0001A8 0370FE78"  # with wrong check digits
    done = subprocess.run([sys.executable, "-c", program, plain, "536-90-4399"], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True"], done.stderr


def test_a_scanner_that_cannot_run_blocks(monkeypatch):
    monkeypatch.setattr(outside, "scanner", lambda: 1 / 0)
    with pytest.raises(ScannerUnavailable):
        sightings([noise(30)])
