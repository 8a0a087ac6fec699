"""Seeded properties of the whole reading."""

import random

import pytest

from tests.text.reading import LONG_PAUSE, PAUSE, heard, read

FRAGMENTS = [
    *"*_`~#>|-+=[]()<!&\\:/.,?\"“”。$^{} \n\t\r\0a1語😀²\u200d\xad\ud83d",
    *("  ", "\n    ", ". ", "\n\n", "\r\n", "```", "**", "](", "[^1]", "[1]", "[x] ", "]: ", "![", "\n- "),
    *("\n1. ", "\n# ", "\n> ", "\nword", "<details>", "<summary>", "([a.b](c))", "x" * 700),
    *("https://a.b", "www.", "data:a/b;base64,", "&amp;", "&#39;", "\n|-|-|\n", "---", "\n```", "```js\n", "~~~"),
    *("<think>", "</think>", "<!--", "-->", "<b>", " x=", "<p>", "</p>", "<sup>", "</sup>", "<td>", "<br>", "<code>"),
    *("<math>", "</math>", "<mi>", "<script>", "</script>", '<a href="#x">', "</a>", "<i hidden>", "</i>", "【1†a】"),
    *('<i aria-hidden="true">', '<i class="sr-only">', '<i style="display:inline-block">', "[a](b)", "`a`"),
    *("\x1b[1m", "a.com/", "?a=", "](data:a/b c", "$^", "<:a:12345>", ":::", ":::thinking", "<ruby>", "<rt>", "\n a=b"),
    *("✅", "➗", "🔟", "⁄", "₂", "ⁿ", "<sub>", "</sub>", "[1, 2]"),
    *("❌", "⭐", ": ", "~~", "<del>", "</del>", "<ol>", "<li>", "<nav>", "</nav>", "<pre>", "\na) ", ":x:", "— "),
    *('<div class="share">', "</div>", "<Note>", "\n- [x] ", "2025. 4. ", '?" ', "Advertisement", "<table>", "🇫🇷"),
    *("<body>", "<h3>", "Read next", "<th>", "<tr>", "\n|A|B|\n|-|-|\n| |", "Мир ", "the 🍕", " and "),
    *("$$", "\\(", "\\)", "\\[", "\\]", "\\frac", "$x^2$", "Dr.", "3.5", "Word ", "word ", "and so on " * 12),
]  # fmt: skip
STRAY_MARKS = [
    *"*_`~#>|[]()<!&\\$^{}【",
    *("**", "__", "~~", "~~~", "```", "![", "](", "[^", "<!--", "-->", "$$", "\\(", "\\[", "</", "<a", "&#"),
    *("<a href=\"", "<b", "<span hidden>"),
    *("<think>", "</think>", "<script>", "<style>", "<pre>", "<sup>", "<math>", "<details>", "<video>", "[THINK]"),
    *("<rt>", "<ruby>", ":::thinking"),
]  # fmt: skip
WORDS = ["otters", "float", "on", "their", "backs", "while", "Anna", "watches", "seven", "river", "stones", "again"]
SEEDS = range(4)
TEXTS_PER_SEED = 25
markups = pytest.mark.parametrize("markup", ["plain", "markdown", "html"])
seeds = pytest.mark.parametrize("seed", SEEDS)


def any_texts(chance):
    for _ in range(TEXTS_PER_SEED):
        yield "".join(chance.choices(FRAGMENTS, k=chance.choice([5, 12, 40, 120])))


def cut(chance, text):
    most, at = chance.choice([1, 5, 80]), 0
    while at < len(text):
        yield text[at : (at := at + chance.randint(1, most))]


def prose(chance):
    sentences = (" ".join(chance.choices(WORDS, k=chance.randint(2, 9))).capitalize() for _ in range(6))
    return "".join(sentence + chance.choice([". ", "? ", ".\n", ".\n\n"]) for sentence in sentences)


def letters(text):
    return "".join(filter(str.isalnum, text))


@markups
@seeds
def test_where_a_stream_is_cut_changes_nothing(markup, seed):
    chance = random.Random(seed)
    for text in any_texts(chance):
        assert read(cut(chance, text), markup) == read([text], markup), text


@markups
@seeds
def test_sentences_are_short_in_order_and_inside_the_input_whatever_the_pauses(markup, seed):
    chance = random.Random(seed)
    for text in any_texts(chance):
        fragments = [step for part in cut(chance, text) for step in (part, chance.choice(["", PAUSE, LONG_PAUSE]))]
        previous_end = 0
        for spoken, start, end, gap, *_ in read(fragments, markup):
            assert 1 <= len(spoken) <= 300 and spoken == spoken.strip() and gap in ("", " ", "\n"), text
            assert previous_end <= start < end <= len(text), text
            previous_end = end


@seeds
def test_plain_text_loses_no_letter_and_never_grows(seed):
    for text in any_texts(random.Random(seed)):
        sentences = read([text], "plain")
        assert letters("".join(sentence.text for sentence in sentences)) == letters(text)
        assert all(letters(text[start:end]) == letters(spoken) for spoken, start, end, *_ in sentences)
        assert sum(len(sentence.text + sentence.gap) for sentence in sentences) <= len(text)


@pytest.mark.parametrize("mark", STRAY_MARKS)
def test_prose_with_one_stray_mark_keeps_all_its_words(mark):
    chance = random.Random(mark)
    for _ in range(20):
        text = prose(chance)
        # Anywhere beside a space but at the start of a line, where some marks do open a block.
        at = chance.choice([at for at, character in enumerate(text) if character == " "]) + chance.randint(0, 1)
        marked = text[:at] + mark + chance.choice(["", " "]) + text[at:]
        spoken = iter(letters("".join(heard([marked]))))
        assert all(letter in spoken for letter in letters(text)), marked


@pytest.mark.parametrize(
    ("markup", "dressings"),
    [
        ("markdown", ["{}", "**{}**", "`{}`", "[{}](/)", "😀 {}", "{}&nbsp;", f"[{{}}]({'x' * 600})"]),
        ("html", ["{}", "<b>{}</b>", "😀 {}", "{}&nbsp;", "{}<!-- -->", "\r\n{}"]),
    ],
)
def test_offsets_point_at_each_sentence_s_first_and_last_word(markup, dressings):
    chance = random.Random(1)
    for _ in range(60):
        sentences = [
            [f"W{chance.random():.6f}".replace(".", "") for _ in range(chance.randint(1, 6))] for _ in range(5)
        ]
        text = " ".join(" ".join(chance.choice(dressings).format(word) for word in words) + "!" for words in sentences)
        places = [text[start:end] for _, start, end, *_ in read(cut(chance, text), markup)]
        assert len(places) == len(sentences), text
        for place, words in zip(places, sentences, strict=True):
            assert place.startswith(words[0]) and place.endswith("!") and words[-1] in place, text
