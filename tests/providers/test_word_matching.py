"""Ties a provider's words to the text's."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ticketsvc.protocol.word_spans import word_spans
from ticketsvc.providers.http.word_matching import Timed, WordMatcher


def matched(text, *batches):
    """Each spoken word lasts a second. Gives each written word with the seconds at which it begins and ends."""
    matcher, clock, words = WordMatcher(text), 0, []
    for batch in batches:
        spoken = [Timed(word, at, at + 1) for at, word in enumerate(batch.split(), clock)]
        clock += len(spoken)
        words += matcher.match_words(spoken)
    return " ".join(f"{text[word.start : word.end]}:{word.at}-{word.at + word.seconds}" for word in words)


@pytest.mark.parametrize(
    ("text", "batches", "expected"),
    [
        ("“Yes,” she said.", ["yes , she said ."], "Yes:0-1 she:2-3 said:3-4"),
        ("In 1984 it rained.", ["In nineteen eighty four it rained"], "In:0-1 1984:1-4 it:4-5 rained:5-6"),
        ("It is $5.50", ["It is five dollars fifty"], "It:0-1 is:1-2 $5.50:2-5"),
        ("Rows 12 34 are full", ["Rows twelve thirty four are full"], "Rows:0-1 are:4-5 full:5-6"),
        (
            "I don't mind well-known ones",
            ["I do n't mind well known ones"],
            "I:0-1 don't:1-3 mind:3-4 well-known:4-6 ones:6-7",
        ),
        ("The ferry is late", ["The banana is late"], "The:0-1 is:2-3 late:3-4"),
        ("One two three four", ["One four"], "One:0-1 four:1-2"),
        ("Go on. Go on.", ["Go on", "Go on"], "Go:0-1 on:1-2 Go:2-3 on:3-4"),
        ("😀 你好。", ["你 好"], "你:0-1 好:1-2"),
        ("The ferry is late", ["a wholly other thing is said"], ""),
    ],
)
def test_words(text, batches, expected):
    assert matched(text, *batches) == expected


@given(st.text("ab1 .-'你😀\n", max_size=30), st.integers(1, 8))
def test_how_characters_are_batched_changes_nothing(text, size):
    matcher, timed = WordMatcher(text), [Timed(character, at, at + 1) for at, character in enumerate(text)]
    words = [word for at in range(0, len(text), size) for word in matcher.match_characters(timed[at : at + size])]
    assert words == [(start, end, start, end - start) for start, end in word_spans(text)]
