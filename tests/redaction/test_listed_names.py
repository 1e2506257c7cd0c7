"""People in prose, with no name model. The names are made up."""

import re

import pytest

from contextecho_redaction import Options, redact_text
from contextecho_schemas import Scope
from tests.support import prompt, tool_result

NO_MODEL = Options(name_model=False)


@pytest.mark.parametrize(
    "text",
    [
        "Send it to «Keiko Matsuda» before noon.",
        "The patch from «Martin K. Oyelaran» is fine.",
        "revert what «tobias» pushed",
        "Das hat «Müller» gestern mit «Peter» besprochen und nicht gemeldet.",
        "Trag «Wiebke» ein, sie ist jetzt auch dabei.",
        "A «Maria» não consegue entrar, e o «João» também não.",
        "O pedido de «Maria da Graça Teles» não está na lista.",
        "El informe es de «García», pero lo firma «Juan».",
        "Спроси у «Тимофея Лаврентьева» и перешли «Саше».",
        "«Кузьмин» А. В. опять просит возврат.",
        "Tôi đã gửi cho «Nguyễn Thị Lan» và không có trả lời.",
        "这个问题是«王伟»和«李娜»一起发现的。",
        "按«老王»的意思改。",
        "«山田»が書いた処理を«佐藤美咲»に見せて。",
        "이 코드는 «김민수»가 썼어.",
        "أرسل التقرير إلى «فاطمة البلوشي» اليوم",
        "Ο «Δημήτρης Παπαδόπουλος» είπε ότι δεν δουλεύει.",
    ],
)
def test_people_go(text):
    redacted = redact_text(re.sub("[«»]", "", text), NO_MODEL)
    assert re.sub(r"<(?:PERSON|NAME)_\d>", "«»", redacted) == re.sub("«.*?»", "«»", text)


@pytest.mark.parametrize(
    "text",
    [
        "Deploy it to Virginia and set the body in Georgia.",
        "Will Jenkins retry the Monte Carlo job?",
        "Pan from Hong Kong to Santa Clara on macOS Ventura.",
        "usa git remote prune para eliminar la rama",
        "Evita los bucles y edita el archivo con cuidado.",
        "Lassen Sie die Datei im Fenster Lager stehen.",
        "Выгрузка из Битрикса не доходит до Яндекс Метрики.",
        "高并发下任务队列会阻塞，余额也对不上。",
        "仕様を確認して、皆さんに共有して。",
        "정규식을 고치고 정수형 변환도 확인해 줘.",
    ],
)
def test_words_places_and_tools_stay(text):
    assert redact_text(text, NO_MODEL) == text


def test_a_name_that_the_session_uses_as_code_stays_in_the_code(redact):
    code = "import marisol\nclient = marisol.connect()\nmarisol(client)"
    _, records = redact([prompt("Ask Marisol Quintero, and then Marisol again."), tool_result(code)])
    assert records[1]["message"]["content"][0]["content"] == code
    assert "Quintero" not in str(records)


def test_prose_loses_unfamiliar_names_in_other_scripts(redact):
    said = "Отправь отчёт в Ковадуру, там его ждут. Потом проверь сборку."
    _, (record,) = redact([prompt(said)], scope=Scope.PROSE)
    assert record["message"]["content"] == said.replace("Ковадуру", "<NAME_1>")
