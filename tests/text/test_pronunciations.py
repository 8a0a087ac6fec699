import pytest

from ticketsvc.text.pronunciations import MOST_ADDED_CHARS, Entry, Pronunciations

LIST = Pronunciations(
    Entry(*entry)
    for entry in [
        ("Xiaomi", "shau mee"), ("US", "U S"), ("nginx", "engine x"), ("SQL", "sequel"), ("SQL Server", "the server"),
        ("C++", "see plus plus"), (".NET", "dot net"), ("GPT-4", "G P T four"), ("won", "wahn"), ("café", "kaffay"),
        ("O'Neil", "oh neel"), ("重庆", "崇庆"), ("삼성", "삼숭"), ("กรุงเทพ", "บางกอก"), ("sequel", "never"),
        ("Nike", "nykee"), ("Nike", "naik", "de"), ("Nike", "naiki", "pt-BR"), ("lead", "led", "en"),
    ]
)  # fmt: skip


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Xiaomi told us of its US plans, not USB or BUS.", "shau mee told us of its U S plans, not USB or BUS."),
        ("NGINX, Nginx and Xiaomi’s xiaomi", "engine x, engine x and shau mee’s xiaomi"),
        ("SQL\nServer is not SQL Servers.", "the server is not sequel Servers."),
        ("C++17 and ASP.NET", "see plus plus 17 and ASP dot net"),
        ("GPT-4. GPT‑4, GPT-4.5, GPT-4o", "G P T four. G P T four, GPT-4.5, GPT-4o"),
        ("I won't pay 5 won.", "I won't pay 5 wahn."),
        ("CAFE\u0301 O’Neil", "kaffay oh neel"),
        ("我在重庆用Xiaomi手机。", "我在崇庆用shau mee手机。"),
        ("삼성은 제삼성", "삼숭은 제삼성"),
        ("ไปกรุงเทพวันนี้", "ไปบางกอกวันนี้"),
    ],
)
def test_whole_words_are_respelled(text, said):
    assert LIST.apply(text, None).text == said


@pytest.mark.parametrize(
    ("language", "said"),
    [
        (None, "nykee led"),
        ("en-GB", "nykee led"),
        ("de-AT", "naik lead"),
        ("pt_br", "naiki lead"),
        ("pt", "nykee lead"),
    ],
)
def test_the_entry_for_the_closest_language_wins(language, said):
    assert LIST.apply("Nike lead", language).text == said


def test_respelled_words_lead_back_to_the_written_ones():
    sentence = "So Xiaomi left the US today."
    text, to_original = LIST.apply(sentence, None)
    spans = [to_original.span(at := text.index(word), at + len(word)) for word in ("So", "shau", "mee", "U", "today")]
    assert [sentence[start:end] for start, end in spans] == ["So", "Xiaomi", "Xiaomi", "US", "today"]


def test_a_list_cannot_multiply_a_sentence():
    sentence = "a " * 149 + "a"
    text = Pronunciations([Entry("a", "b" * 100)]).apply(sentence, None).text
    assert len(sentence) < len(text) <= len(sentence) + MOST_ADDED_CHARS
    assert len(text.split()) == 150
