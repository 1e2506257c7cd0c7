"""Writes what the reference implementation of BERT makes of a few passages, for the test of our own forward pass.

    python scripts/make_bert_reference.py MODEL_FOLDER > tests/redaction/bert_reference.json

It needs `torch` and `transformers`, which the project does not, so run it in an environment of its own.
"""

import json
import sys

import torch
import transformers

PASSAGES = [
    "Did Oluwaseun Adeyemi sign off before the flight to Lagos?",
    "ask ingrid first",
    "Mark said no. Mark it done, and tell Jenkins to build.",
    "Grüße an Frau Öztürk aus Köln 🙂 und 李明。",
    "def parse_args(self): return Parser(ruby, django)",
    "Hi",
    "Thandiwe met Quillon at the harbour in Tromsø, and they argued about unparameterisable tokenizers. " * 5,
]


def words_of(passage, tokenizer, model):
    """For each word: its start and end, and the chances of a person, a place and any name at its first piece."""
    encoded = tokenizer(passage, truncation=True, max_length=128, return_tensors="pt")
    with torch.no_grad():
        chances = model(**encoded).logits[0].softmax(-1)
    label = model.config.label2id
    for word in dict.fromkeys(number for number in encoded.word_ids() if number is not None):
        row = chances[encoded.word_to_tokens(word).start]
        person, place = (row[label[f"B-{kind}"]] + row[label[f"I-{kind}"]] for kind in ("PER", "LOC"))
        yield [*encoded.word_to_chars(word), *(round(float(x), 5) for x in (person, place, 1 - row[label["O"]]))]


if __name__ == "__main__":
    tokenizer = transformers.BertTokenizerFast.from_pretrained(sys.argv[1], do_lower_case=False)
    model = transformers.BertForTokenClassification.from_pretrained(sys.argv[1]).eval()
    made_by = f"transformers {transformers.__version__}, torch {torch.__version__}"
    print(
        json.dumps({"made_by": made_by, "words": {text: list(words_of(text, tokenizer, model)) for text in PASSAGES}})
    )
