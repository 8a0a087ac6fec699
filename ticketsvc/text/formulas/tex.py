"""TeX: where a formula stands in text, and its notation."""

from collections import deque
from html.entities import html5

import regex

from ticketsvc.text.formulas import notation
from ticketsvc.text.source import Match, Pattern, Window

FORMULA_CHARS = 2000
_MOST_DEPTH = 20

# A formula has no blank line, and no second opening mark.
_BODY = rf"(?<tex>(?:(?!\g<opener>|\n[ \t\r]*\n)[\s\S]){{1,{FORMULA_CHARS}}}?)"
_DOLLARS = Pattern(rf"(?<opener>\$\$)(?![\s,.)]\s*\p{{L}}{{3}}){_BODY}\$\$")
_PARENTHESES = Pattern(rf"(?<opener>\\\(){_BODY}\\\)")
_BRACKETS = Pattern(rf"(?<opener>(?<!\\)\\\[){_BODY}\\\]")
_ENVIRONMENT = Pattern(rf"(?<opener>\\begin\{{(?<name>[a-zA-Z*]{{1,20}})\}}){_BODY}\\end\{{\g<name>\}}")
# Models that are trained on maths leave these without delimiters.
_ARGUMENT = r"\{(?:[^{}\r\n]|\{[^{}\r\n]{0,100}\}){1,100}+\}"
_LONE_COMMAND = Pattern(rf"(?<![\w:])(?<tex>\\(?:boxed|sqrt|d?frac{_ARGUMENT}){_ARGUMENT})")
# A price must not keep its sentence waiting, so this kind ends with the sentence.
_SENTENCE_END = r"""[.?!][*_"')]{0,4} [^\s\p{Ll}\p{Sm}\d\\$]|\.[\[【]"""
_IN_SENTENCE = rf"(?:\\[^\r\n]|(?!{_SENTENCE_END})[^$`\r\n。！？])"
_PRICE = r"\d[\d.,]{0,20}\p{L}? \p{L}{2}"
_DOLLAR = Pattern(rf"(?<![a-zA-Z\d$])\$(?!{_PRICE})(?<tex>{_IN_SENTENCE}{{1,300}}+)\$(?!(?!th\b)[a-zA-Z\d])")

# Only the raised or lowered part of a word, as in 10$^6$ and H$_2$O.
_SCRIPT = Pattern(r"\$(?<tex>[\^_][^\s$]{1,20})\$")

_SIGN_OF_TEX = regex.compile(r"\\[a-zA-Z]|[\^_=]|^[a-zA-Z]$|^ [b-zB-Z] $")
_SIGN_OF_PROSE = regex.compile(r"\p{L}{2} \p{L}{2}|\b(?:or|and|to|for|vs|ou|und|oder|bis)\b|\p{Lo}|[-–/,(]$")
_PADDED_FORMULA = regex.compile(r" (?:[a-zA-Z]\(\w+\)|\(?\w{1,3}\)?(?: ?[-+*/<>] ?\(?\w{1,3}\)?)+) ")
_TOKEN = regex.compile(r"\\(?:[a-zA-Z]+|.)|\s+|.", regex.DOTALL)

# HTML took the names of most of its entities from TeX. These are the commands that it lacks, or reads otherwise.
_SYMBOLS = {
    "cdot": "·", "neq": "≠", "simeq": "≈", "leqslant": "≤", "geqslant": "≥", "infty": "∞", "iint": "∫∫",
    "partial": "∂", "to": "→", "longrightarrow": "→", "mapsto": "→", "gets": "←", "implies": "⇒",
    "Longrightarrow": "⇒", "exists": "∃", "neg": "¬", "land": "∧", "lor": "∨", "circ": "∘", "degree": "°",
    "triangle": "△", "dots": "…", "ldots": "…", "cdots": "…", "vdots": "…", "ddots": "…", "ell": "l", "top": "T",
    "lvert": "|", "rvert": "|", "Vert": "|", "lVert": "|", "rVert": "|", "langle": "(", "rangle": ")", "{": "(",
    "}": ")", "lbrace": "(", "rbrace": ")", "lfloor": " floor(", "rfloor": ")", "lceil": " ceiling(", "rceil": ")",
    "\\": "; ", "lim": " limit", "bmod": " mod ", "pmod": " mod ", "$": "$", "_": " ", "varnothing": "∅", "bullet": "·",
    **{name: f" {name} " for name in ("sup", "Pr", "aleph", "bot", "lg", "deg", "Re", "Im", "star", "square")},
}  # fmt: skip
_LAYOUT = {
    *",;:! \n", "quad", "qquad", "displaystyle", "textstyle", "scriptstyle", "limits", "nolimits", "nonumber", "notag",
    "big", "Big", "bigg", "Bigg", "bigl", "bigr", "Bigl", "Bigr", "biggl", "biggr", "middle", "hline", "rm", "bf", "it",
    "cal", "boxed", "underline", "underbrace", "overbrace", "boldsymbol", "bm", "ce", "substack", "small", "large",
}  # fmt: skip
_FONTS = ("math", "text", "operatorname", "mbox")
_WITH_UNSPOKEN_ARGUMENT = {"end", "label", "tag", "color", "textcolor", "hspace", "vspace", "phantom", "vphantom"}
_ACCENTS = {"hat", "widehat", "bar", "overline", "tilde", "dot", "vec"}
_ACCENT_WORDS = {"widehat": "hat", "overline": "bar", "vec": "vector"}


def formula_at(window: Window, at: int) -> Match | None:
    """The formula, with its group `tex`, that opens at a $ or a backslash, unless that is a price or an escape."""
    if window.text[at] == "$":
        match = window.match(_DOLLARS, at) or window.match(_SCRIPT, at) or window.match(_DOLLAR, at)
        is_formula = match and (_SIGN_OF_TEX.search(match["tex"]) or _is_bare_formula(match[0], match["tex"]))
    elif match := window.match(_BRACKETS, at):
        is_formula = _SIGN_OF_TEX.search(match["tex"]) or match["tex"][0].isspace() or "+" in match["tex"]
    else:
        is_formula = match = (
            window.match(_PARENTHESES, at) or window.match(_ENVIRONMENT, at) or window.match(_LONE_COMMAND, at)
        )
    return match if is_formula else None


def _is_bare_formula(written: str, tex: str) -> bool:
    is_padded = tex != tex.strip() and not _PADDED_FORMULA.fullmatch(tex)
    return (written.startswith("$$") or not is_padded) and not _SIGN_OF_PROSE.search(tex)


def to_notation(tex: str) -> str:
    return _Parser(tex).sequence("", 0)


class _Parser:
    """Takes anything: a command that it doesn't know is read by its name, and braces need not pair."""

    def __init__(self, tex: str) -> None:
        self._tokens = deque[str](_TOKEN.findall(tex))

    def sequence(self, closer: str, depth: int) -> str:
        parts = []
        while self._tokens and (token := self._tokens.popleft()) != closer:
            parts.append(self._item(token, depth + 1))
        return "".join(parts)

    def _item(self, token: str, depth: int) -> str:
        if token in "}&~$" or token.isspace():
            return " "
        if depth > _MOST_DEPTH:
            return token.strip("\\{")
        if token == "{":
            return self.sequence("}", depth)
        if token == "^":
            return notation.power(self._argument(depth))
        if token == "_":
            return notation.index(self._argument(depth))
        return self._command(token[1:], depth) if token[0] == "\\" else token

    def _argument(self, depth: int) -> str:
        if self._tokens and self._tokens[0].isspace():
            self._tokens.popleft()
        return self._item(self._tokens.popleft(), depth + 1) if self._tokens else ""

    def _accept(self, token: str) -> bool:
        if is_next := bool(self._tokens) and self._tokens[0] == token:
            self._tokens.popleft()
        return is_next

    def _command(self, name: str, depth: int) -> str:
        if name in ("frac", "dfrac", "tfrac", "cfrac"):
            return notation.fraction(self._argument(depth), self._argument(depth))
        if name == "sqrt":
            degree = self.sequence("]", depth) if self._accept("[") else "2"
            return notation.root(self._argument(depth), degree)
        if name.endswith("binom"):
            return f" {self._argument(depth)} choose {self._argument(depth)} "
        if name in _ACCENTS:
            base = self._argument(depth)
            gap = "" if base.isdigit() else " "  # the repeating digits of 0.\overline{3} belong to its number
            return f"{gap}{base} {_ACCENT_WORDS.get(name, name)} "
        if name == "begin":
            if self._argument(depth) == "array":
                self._argument(depth)
        elif name in _WITH_UNSPOKEN_ARGUMENT:
            self._argument(depth)
        elif name in ("left", "right"):
            self._accept(".")
        elif name.startswith(_FONTS):
            return f" {self._argument(depth)} "
        elif name not in _LAYOUT:
            return _SYMBOLS.get(name) or html5.get(f"{name.removeprefix('var')};") or f" {name} "
        return " "
