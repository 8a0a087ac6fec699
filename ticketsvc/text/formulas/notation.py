"""Mathematics in a line of symbols, such as "π r^2" or "(a+b)/2", and how that is said.

TeX, MathML and raised text are all brought to this form. In English it becomes words. In other languages the symbols
go to the voice, which knows their names there.
"""

import unicodedata

import regex

from ticketsvc.text.languages import is_english

_WORDS = {
    "+": "plus", "-": "minus", "−": "minus", "±": "plus or minus", "∓": "minus or plus", "×": "times", "·": "times",
    "⋅": "times", "*": "times", "∗": "times", "÷": "divided by", "/": "over", "=": "equals", "≠": "is not equal to",
    "≈": "is about", "∼": "is about", "≡": "is equivalent to", "∝": "is proportional to", "<": "is less than",
    ">": "is greater than", "≤": "is at most", "≥": "is at least", "≪": "is much less than",
    "≫": "is much greater than", "√": "the square root of", "∛": "the cube root of", "∞": "infinity",
    "∑": "the sum", "∏": "the product", "∫": "the integral", "∮": "the contour integral", "∂": "partial",
    "∇": "nabla", "→": "to", "←": "from", "⇒": "implies", "⇔": "if and only if", "∈": "in", "∉": "not in",
    "⊂": "is a subset of", "⊆": "is a subset of", "∪": "union", "∩": "intersection", "∅": "the empty set",
    "∀": "for all", "∃": "there exists", "¬": "not", "∧": "and", "∨": "or", "°": "degrees", "%": "percent",
    "′": "prime", "'": "prime", "!": "factorial", "∠": "angle", "△": "triangle", "⊥": "is perpendicular to",
    "∥": "is parallel to", "∴": "therefore", "…": "and so on", "⋯": "and so on", "ℏ": "h bar", "_": "sub",
    "^": "to the power of", "∣": "given",
}  # fmt: skip
_POWERS = {"2": "squared", "3": "cubed"}
_BOUNDED = ("∑", "∏", "∫")
_SIMPLE = regex.compile(r"(?:[-−] ?)?(?:\d+(?:\.\d+)?|\p{L}+|\S)")
_WORD = r"\p{Latin}+(?:['-]\p{Latin}{2,}|'[st]\b)*(?:(?<=\p{L}{2})!)?|[\p{Cyrillic}\p{Lo}][\p{Cyrillic}\p{Lo}\p{M}]*"
_MIXED_NUMBER = regex.compile(r"(?<![\^_/.\d])\d+ +(?=\d/\d)")
_TOKEN = regex.compile(rf"\^[23](?![\d\p{{L}}]|\.\d)|{_WORD}|\p{{Sc}}?\d+(?:[.,:]\d+)*|\S")
_OPERATOR = regex.compile(r"[←-⋿⟰-⟿]")
_RAISING = str.maketrans("0123456789+-−–n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ⁿ", " ")
_RAISABLE_POWER = regex.compile(r" *\^(?|((?:[-−] ?)?(?:\d++|n\b)|[-−+])(?![.,]\d)|\(([-−+\dn ]+)\))")
_LOOSE_SPACE = regex.compile(r" (?=[,.;:)\]])|(?<=[(\[]) ")


def grouped(notation: str) -> str:
    """In brackets, unless it is a single thing."""
    notation = notation.strip()
    return notation if not notation or _SIMPLE.fullmatch(notation) else f"({notation})"


def fraction(above: str, below: str) -> str:
    return f" {grouped(above)}/{grouped(below)} "


def root(radicand: str, degree: str = "2") -> str:
    if sign := {"2": "√", "3": "∛"}.get(degree.strip()):
        return f" {sign}{grouped(radicand)} "
    return grouped(radicand) + power(fraction("1", degree))


def power(exponent: str) -> str:
    exponent = exponent.strip()
    if exponent in ("∘", "°"):
        return "° "
    if exponent in ("*", "∗"):
        return " star "
    return f"^{grouped(exponent)} " if exponent.strip("′'") else exponent


def index(subscript: str) -> str:
    return f"_{grouped(subscript)} " if subscript.strip() else ""


def raise_digits(digits: str) -> str:
    return digits.translate(_RAISING)


def say(notation: str, language: str | None) -> str:
    if not is_english(language):
        raised = _RAISABLE_POWER.sub(lambda match: raise_digits(match[1]), notation)
        return " ".join(raised.replace("_", " ").split())
    words = []
    previous = ""
    in_bounds = False
    for token in _TOKEN.findall(_MIXED_NUMBER.sub(r"\g<0>and ", notation)):
        if token == "_" and previous in _BOUNDED:
            words.append("from")
            in_bounds = True
        elif token == "_" and previous == "limit":
            words.append("as")
        elif token == "_" and previous == "log":
            words.append("base")
        elif token[0] == "^" and in_bounds:
            words.append(f"to {token[1:]}".strip())
            in_bounds = False
        else:
            words.append(_word(token))
        previous = token
    return _LOOSE_SPACE.sub("", " ".join(filter(None, words)))


def _word(token: str) -> str:
    if token in _WORDS:
        return _WORDS[token]
    if token[0] == "^":
        return _POWERS[token[1]]
    if len(token) > 1:
        return token
    if unicodedata.category(token) == "Cf":
        return ""
    letter = unicodedata.normalize("NFKC", token)
    name = unicodedata.name(letter[0], "").lower()
    if name.startswith("greek"):
        return name.split()[-1].replace("lamda", "lambda")
    return name.removesuffix(" operator") if _OPERATOR.match(letter) else letter
