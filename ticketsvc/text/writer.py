"""Takes the text that a markup leaves, applies the rules for prose, and passes it on to be split into sentences."""

import regex

from ticketsvc.text.languages import is_english, language_by_script
from ticketsvc.text.prose import emojis
from ticketsvc.text.prose.rule_sets import PROSE
from ticketsvc.text.prose.rules import BEHIND_CHARS, Rules
from ticketsvc.text.sentences import PARAGRAPH_PAUSE, Splitter
from ticketsvc.text.source import Pattern, Undecided, Window

_WORDS_OR_SPACE = regex.compile(r"(?<words>\S+(?: \S+)*)|\n|[^\S\n]+")
_CLOSING_PUNCTUATION = regex.compile(r"[\p{STerm},;:)，、]")
_STOPPED = regex.compile(r"\p{STerm}\s*\Z")


class Writer:
    def __init__(self, language: str | None) -> None:
        self._splitter = Splitter(language)
        self.outbox = self._splitter.outbox
        self._origins = self._splitter.origins
        self._rules = PROSE
        # The end of the draft. The text up to `_at` has been passed on, and is kept for the rules to look back at.
        self._window = Window()
        self._at = 0
        self._rest: Pattern | None = None
        self._has_left_out = False
        self._is_between_cells = False

    @property
    def language(self) -> str | None:
        """That of any words that are added here."""
        return self._splitter.language or language_by_script(self._splitter.opening)

    @property
    def recent(self) -> str:
        """The last few characters written in this block."""
        return self._window.text[-BEHIND_CHARS:]

    def suggest_language(self, language: str) -> None:
        """A page's own counts if none was named. English doesn't, since templates say so whatever they hold."""
        if not self._splitter.language and not is_english(language):
            self._splitter.language = language

    def write(self, text: str, start: int, end: int, rules: Rules = PROSE, written: str | None = None) -> None:
        """`text` is from that span of the input. `written` is given where a reader sees something else."""
        if not text:
            self._has_left_out = True
            return
        if rules is not self._rules:
            self._apply(is_final=True)
            self._rules = rules
        self._window.text += text
        self._origins.add(text, start, end, written)
        self._apply(is_final=False)

    def leave_out(self, written: str = "") -> None:
        """Notes that something is not spoken here, so that no space is left before the punctuation after it."""
        self._apply(is_final=True)
        self._origins.add_unspoken(written)
        self._has_left_out = True

    def end_cell(self) -> None:
        self._say_lone_emoji()
        self._forget()
        self._origins.add_unspoken(" ")
        self._is_between_cells = True

    def end_block(self, pause: float = PARAGRAPH_PAUSE) -> None:
        self._end_text()
        self._splitter.end_block(pause)

    def pause(self, *, long: bool) -> None:
        if long and _STOPPED.search(self._window.text):
            self._apply(is_final=True)
        self._splitter.pause(long=long)

    def end(self) -> None:
        self._end_text()
        self._splitter.end()

    def _end_text(self) -> None:
        if not self._window.text:
            return
        if self._is_between_cells and self._splitter.text:  # a row's last cell needs no closing mark
            self._say_lone_emoji()
        self._forget()

    def _forget(self) -> None:
        self._apply(is_final=True)
        self._window.text, self._at = "", 0

    def _say_lone_emoji(self) -> None:
        """An emoji that is all of a cell is that cell's value, and the row means nothing without it."""
        self._apply(is_final=True)
        text, is_first = self._window.text, not self._splitter.text
        has_spoken = not (is_first or self._is_between_cells)
        if not has_spoken and (spoken := emojis.value_of(text, self.language, may_be_icon=is_first)):
            self._say(spoken, len(text) - len(text.lstrip()), len(text.rstrip()))

    def _apply(self, *, is_final: bool) -> None:
        window = self._window
        window.is_final = is_final
        try:
            while self._at < len(window.text):
                self._step()
        except Undecided:
            pass
        if is_final:
            self._rest = None
        if (dropped := self._at - BEHIND_CHARS) > 0:
            window.text = window.text[dropped:]
            self._at -= dropped

    def _step(self) -> None:
        window, at = self._window, self._at
        if self._rest and (match := window.match(self._rest, at)):
            self._at = match.end()
            self._rest = self._rest if match["more"] is not None else None
            return
        at, rules = self._rules.find(window.text, at)
        if at > self._at:
            self._pass(at)
        for rule in rules:
            if match := window.match(rule.pattern, at):
                spoken = rule.say(match, self.language)
                self._has_left_out |= spoken.startswith(":")
                self._say(spoken, at, None if spoken == match[0] else match.end())
                self._has_left_out = not spoken
                self._rest = rule.rest if rule.rest and match["more"] is not None else None
                self._at = match.end()
                return
        if rules:
            self._pass(at + 1)

    def _pass(self, end: int) -> None:
        self._say(self._window.text[self._at : end], self._at, None)
        self._at = end

    def _say(self, text: str, start: int, end: int | None) -> None:
        """`text` is said in place of that span of the window, or with no `end`, is copied from it."""
        splitter = self._splitter
        base = self._origins.draft_length - len(self._window.text)
        for part in _WORDS_OR_SPACE.finditer(text):
            if not part["words"]:
                splitter.add_space("\n" if part[0] == "\n" else " ")
                continue
            if self._is_between_cells and splitter.text:
                self._part_cells()
            elif self._has_left_out and _CLOSING_PUNCTUATION.match(part[0]):
                splitter.remove_space()
            self._has_left_out = self._is_between_cells = False
            if end is None:
                splitter.add_words(part[0], base + start + part.start(), None)
            else:
                splitter.add_words(part[0], base + start, base + end)

    def _part_cells(self) -> None:
        self._splitter.remove_space()
        if not regex.match(r"[\p{STerm},;:\n]", self._splitter.text[-1]):
            self._splitter.add_punctuation(",")
        self._splitter.add_space(" ")
