from datetime import date

import pytest

from xlconfmat.core.messages import Change, InputError, Label, Message, Number, PValue, Rate, listed
from xlconfmat.text.language import Language, choose_language


@pytest.mark.parametrize(
    ("value", "english", "french"),
    [
        (Rate(15 / 22), "68.2%", "68,2 %"),
        (Rate(1 / 16), "6.3%", "6,3 %"),
        (Rate(0.0025), "0.3%", "0,3 %"),
        (Rate(0), "0.0%", "0,0 %"),
        (Rate(1), "100.0%", "100,0 %"),
        (Rate(1e-7), "< 0.1%", "< 0,1 %"),
        (Rate(0.9995), "> 99.9%", "> 99,9 %"),
        (Rate(0.9995, exact=True), "99.95%", "99,95 %"),
        (Number(-0.3045), "-0.305", "-0,305"),
        (Number(-0.0001), "0.000", "0,000"),
        (Number(0.0857, exact=True), "0.0857", "0,0857"),
        (Change(0.156), "+15.6 pts", "+15,6 pts"),
        (Change(-0.00002), "-0.002 pts", "-0,002 pts"),
        (Change(-3, points=False), "-3", "-3"),
        (PValue(0.1262), "p = 0.126", "p = 0,126"),
        (PValue(1e-9), "p < 0.001", "p < 0,001"),
        (1234567, "1,234,567", "1 234 567"),
        (date(2026, 8, 3), "August 3, 2026", "3 août 2026"),
        (None, "undefined", "non défini"),
        (Label("{chat}"), "“{chat}”", "« {chat} »"),
        (listed("abc", limit=2), "“a”, “b”, and 1 other", "« a », « b » et 1 autre"),
    ],
)
def test_a_value_reads_as_each_language_writes_it(value, english, french):
    said = [Language(code).say(value).replace("\u00a0", " ") for code in ("en", "fr")]
    assert said == [english, french]


def test_zero_is_plural_in_english_and_singular_in_french():
    none = Message("scores.alarms", count=0)
    assert Language("en").say(none) == "0 false alarms"
    assert Language("fr").say(none) == "0 fausse alerte"


def test_french_punctuation_never_starts_a_line():
    assert Language("fr")("common.pair", name="a", value="b : c") == "a\u00a0: b : c"


def test_a_label_cannot_drive_a_terminal_or_swamp_a_sentence():
    assert Language("en").say(Label("a\x1b[2J\u202e\nb")) == "“a [2J  b”"
    assert len(Language("en").say(Label("x" * 5000))) == 62


@pytest.mark.parametrize(
    ("system", "code"), [("fr_CA.UTF-8", "fr"), ("de_DE", "en"), ("C", "en"), ("fr:en", "fr")]
)
def test_the_language_is_the_systems_or_else_english(monkeypatch, system, code):
    monkeypatch.setenv("LANGUAGE", system)
    assert choose_language().code == code


def test_a_language_that_is_asked_for_must_exist():
    assert choose_language("FR-fr").code == "fr"
    with pytest.raises(InputError, match="The languages are “en” and “fr”"):
        choose_language("de")
