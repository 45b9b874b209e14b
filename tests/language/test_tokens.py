import pytest
from hypothesis import given
from hypothesis import strategies as st

from sottovoce.language.tokens import tokenize


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("Ménière’s DISEASE?", "meniere disease"),
        ("Crohn's_disease", "crohn disease"),
        ("don't O'Brien", "dont obrien"),
        ('+site:"a.org" -b !!c (d)*~', "site a org b c d"),
        ("ｆｕｌｌ\u00a0ﬁt met\u00adformin", "full fit metformin"),
        ("Straße Łódź", "strasse lodz"),
        ("हिन्दी 😀 Ωμέγα", "हिन्दी ωμεγα"),
    ],
)
def test_text_comes_to_its_plain_form(typed, plain):
    assert tokenize(typed) == plain.split()


@given(st.text())
def test_no_word_holds_a_character_that_an_engine_could_obey(text):
    assert not any(letter.isascii() and not letter.isalnum() for word in tokenize(text) for letter in word)
