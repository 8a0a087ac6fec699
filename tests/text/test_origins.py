"""What a sentence knows of where it came from, and of the pause after it."""

import random

import pytest
import regex

from tests.text.reading import read
from tests.text.test_properties import any_texts, markups
from ticketsvc.text.spans import SpanMap

WRITTEN = [
    ("markdown", "1. Mix the **flour**\tand  `water`.\n2. Add salt.", ["Mix the flour and water.", "Add salt."]),
    ("markdown", "| Rye | 85% | ❌ |", ["Rye 85% ❌"]),
    ("markdown", "A caf&eacute; of 40 m² 🎉 at https://a.example/x.", ["A café of 40 m² 🎉 at https://a.example/x."]),
    ("markdown", "See ![a chart](c.png) it [1](#n) and $\\pi r^2$.", ["See it 1 and π r^2."]),
    ("html", "<tr><td>Rye<td>85%<td>❌</tr>", ["Rye 85% ❌"]),
    ("html", '<p>Of 5\n  m<sup>2</sup><sup class="reference">[1]</sup> <i hidden>no</i>only.', ["Of 5 m2[1] only."]),
    ("plain", "As **is**.  Next\tone.", ["As **is**.", "Next one."]),
]


def words_of(text, markup):
    """Each spoken word, with what it points at in the input and in the written sentence."""
    return [
        (
            word[0],
            text[slice(*each.to_input.span(*word.span()))],
            each.written[slice(*each.to_written.span(*word.span()))],
        )
        for each in read([text], markup)
        for word in regex.finditer(r"\w+", each.text)
    ]


@pytest.mark.parametrize(("markup", "text", "written"), WRITTEN)
def test_a_sentence_says_what_a_reader_sees_of_it(markup, text, written):
    assert [sentence.written for sentence in read([text], markup)] == written


def test_words_point_at_what_was_written_in_markdown():
    assert words_of("😀 Hi.\n\n3. **Big**   caf&eacute; of 4 m² is $x^2$\n\n| [a](/b) | ❌ |", "markdown") == [
        ("Hi", "Hi", "Hi"),
        ("3", "3", ""),
        ("Big", "Big", "Big"),
        ("café", "caf&eacute;", "café"),
        ("of", "of", "of"),
        ("4", "4", "4"),
        ("m", "m", "m"),
        ("squared", "²", "²"),
        ("is", "is", "is"),
        ("x", "$x^2$", "x^2"),
        ("squared", "$x^2$", "x^2"),
        ("a", "a", "a"),
        ("no", "❌", "❌"),
    ]


def test_words_point_at_what_was_written_in_html():
    assert words_of("<p>It\r\n <b>ca</b>me ex&shy;tra m<sup>3</sup>", "html") == [
        ("It", "It", "It"),
        ("came", "ca</b>me", "came"),
        ("extra", "ex&shy;tra", "ex\xadtra"),
        ("m", "m", "m"),
        ("cubed", "3", "3"),
    ]


def test_the_parts_of_a_long_formula_share_out_its_input():
    text = f"$${'x+' * 300}y$$"
    sentences = read([text])
    assert len(sentences) > 5
    assert [each.start for each in sentences[1:]] == [each.end for each in sentences[:-1]]
    assert (sentences[0].start, sentences[-1].end) == (0, len(text))


@markups
def test_every_word_s_spans_are_inside_their_texts_and_survive_storing(markup):
    for text in any_texts(random.Random(7)):
        for sentence in read([text], markup):
            assert SpanMap.from_bytes(sentence.to_written.to_bytes()) == sentence.to_written
            for word in regex.finditer(r"\S+", sentence.text):
                start, end = sentence.to_written.span(*word.span())
                assert 0 <= start <= end <= len(sentence.written), text
                start, end = sentence.to_input.span(*word.span())
                assert 0 <= start <= end <= len(text), text


@pytest.mark.parametrize(
    ("markup", "text", "pauses"),
    [
        ("html", "<h1>Mill</h1><p>Shut. Empty.</p><h2><div>Why? Now</div></h2>", [0.8, 0.25, 0.6, 0.25, 0.8]),
        ("html", "<table><tr><td><h2>Title</h2><p>Text.</p></td></tr></table>", [0.8, 0.6]),
        ("markdown", "# Mill\nShut.\nEmpty. 🎉\n\nWhy\n---\n- One\n- Two\n\n", [0.8, 0.25, 0.6, 0.8, 0.6, 0.6]),
        ("plain", "Mill\r\n\r\nShut. Empty.\nOpen.", [0.6, 0.25, 0.25, 0.25]),
        ("plain", "It was shut for a year. " * 6 + "\nOpen.", [0.25] * 5 + [0.6, 0.25]),
        ("plain", "and so on, " * 20 + "to the end.", [0, 0.25]),
    ],
)
def test_the_pause_after_a_sentence_follows_what_it_ends(markup, text, pauses):
    assert [sentence.pause for sentence in read(text, markup)] == pauses
