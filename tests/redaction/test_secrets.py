"""What decides whether a value is a secret: the syntax around it first, and its shape only where that proves little."""

import json
import re

import pytest

from contextecho_redaction import Options, redact_text
from contextecho_redaction.detect.detector import detector_for
from contextecho_redaction.kinds import Kind
from contextecho_redaction.rules import RULES
from contextecho_redaction.rules.samples import PASSWORD, noise
from contextecho_redaction.text.spans import DOUBTFUL, STRONG, WEAK, to_remove

SLOTS = [
    "DB_PASSWORD={}",
    "export SMTP_PASS='{}'",
    "docker run -e MYSQL_ROOT_PASSWORD={} mysql",
    "spring.datasource.password={}",
    '{{"login": "ops", "pass": "{}"}}',
    '{{"adminPassword": "{}"}}',
    "db:\n  password: {}\n  port: 5432",
    "[client]\nuser = app\npassword = {}",
    "Host=db;Username=app;Password={};",
    "Server=db;Uid=sa;Pwd={};",
    "dbname=shop user=app password={} sslmode=require",
    "postgres://app:{}@localhost/shop",
    "/login?user=ops&password={}",
    "ALTER USER app WITH PASSWORD '{}';",
    "INSERT INTO users (name, password) VALUES ('ops', '{}');",
    "mysql -u root -p'{}' shop",
    "curl -u 'ops:{}' localhost",
    "mongosh --password '{}'",
    "echo '{}' | sudo -S reboot",
    "<Password>{}</Password>",
    '<add key="DbPassword" value="{}"/>',
    "machine files.lan\n  login ops\n  password {}",
    "ENV DB_PASSWORD {}",
    "localhost:5432:shop:app:{}",
    "define( 'DB_PASSWORD', '{}' );",
    "os.environ.get('DB_PASSWORD', '{}')",
    "process.env.DB_PASSWORD || '{}'",
    "ds.setPassword('{}');",
    "smtp.login(user, '{}')",
    "if password == '{}':",
    "page.fill('#password', '{}')",
]
CHOSEN = [
    "sunshine",
    "marble",
    "monkey-donkey",
    "tiger-purple-monkey-orange",
    "RocketGuitarSilver",
    "Compass.Lemon.Otter",
    "walnut_canyon_meadow",
    "@Falcon7",
    "$Sunshine1",
    "!Lantern",
    "DRAGON2024",
    "40391827",
    "Grünkohlsuppe",
    "солнышко",
    "春眠不觉晓",
]


def spans(text):
    return detector_for().spans(text)


def is_removed(value, text):
    start = text.rindex(value)
    return any(span.start <= start and start + len(value) <= span.end for span in to_remove(spans(text)))


@pytest.mark.parametrize("slot", SLOTS)
def test_in_a_password_slot_any_literal_goes(slot):
    assert [value for value in CHOSEN if not is_removed(value, slot.format(value))] == []


@pytest.mark.parametrize("slot", SLOTS)
def test_in_a_password_slot_a_reference_or_a_dummy_stays(slot):
    stand_ins = ("$DB_PASSWORD", "${PW}", "$password", "%DB_PASS%", "{{pw}}", "changeme", "your-password", "********")
    assert [value for value in stand_ins if is_removed(value, slot.format(value))] == []


def test_words_with_spaces_are_a_passphrase_unless_they_speak_to_a_reader():
    assert is_removed("my dog likes cheese", 'password = "my dog likes cheese"')
    for label in ('"password": "Mindestens acht Zeichen."', '"forgotPassword": "Zugang verloren"', 'pwd: "请输入密码"'):
        assert spans(label) == []


def test_a_caption_among_captions_is_only_asked_about():
    captions = {"title": "Anmelden", "hint": "Noch einmal", "back": "Zurück", "secret": "Geheimnis", "send": "Senden"}
    assert [span.evidence for span in spans(json.dumps(captions, ensure_ascii=False))] == [DOUBTFUL]
    assert is_removed("Geheimnis", json.dumps(captions | {"host": "db1", "port": "5432"}))


LABELLED = (Kind.CREDENTIAL, Kind.BEARER, Kind.PHONE, Kind.CARD, Kind.BANK, Kind.GOVERNMENT_ID, Kind.POSTAL)
GAP = re.compile(r"""(?<=[^\s«]) (?=[bf]?["'`]?«)""")


@pytest.mark.parametrize("gap", ["  ", "\t", " " * 24])
def test_white_space_before_a_value_never_matters(gap):
    examples = [text for rule in RULES if rule.kind in LABELLED for text in rule.must_catch if GAP.search(text)]
    assert len(examples) > 60
    missed = []
    for example in examples:
        text = GAP.sub(gap, example).replace("«", "").replace("»", "")
        missed += [text for value in re.findall("«(.*?)»", example) if not is_removed(value, text)]
    assert missed == []


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        (f"connect(password={PASSWORD})", STRONG),
        ("connect(password=tiger_lemon_otter)", WEAK),
        ('API_TOKEN = "tiger-lemon-otter"', WEAK),
        ('STORAGE_KEY = "tiger-lemon-otter"', DOUBTFUL),
        ("connect(password=kovadure)", DOUBTFUL),
        ("the wifi password is lantern.", DOUBTFUL),
        ('password: "TestPass123!"', DOUBTFUL),
    ],
)
def test_the_less_the_syntax_proves_the_less_is_done(text, evidence):
    assert min(span.evidence for span in spans(text)) is evidence


def test_a_weak_value_goes_only_where_it_stands():
    text = "connect(password=tiger_lemon_otter)\nprint(tiger_lemon_otter)"
    assert redact_text(text, Options(name_model=False)) == "connect(password=<SECRET_1>)\nprint(tiger_lemon_otter)"


@pytest.mark.parametrize("mask", ["REDACTED", "xxxxxxxx", "****"])
def test_a_mask_excuses_only_what_it_hides(mask):
    assert is_removed(noise(24), f"api_key=zq_{mask}_{noise(24)}")
    assert spans(f"api_key=zq_{mask}_{noise(4)}") == []


def test_an_address_that_nobody_reads_goes_and_teaches_nothing():
    found = spans("Co-Authored-By: Claude <noreply@anthropic.com>\nssh -T git@github.com")
    assert [(span.kind, span.evidence) for span in found] == [(Kind.EMAIL, WEAK)] * 2
