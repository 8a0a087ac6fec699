"""Leaves out citations, and tells their numbers from an index or a list."""

import regex

from ticketsvc.text.prose.rules import Rule, preceding, word_gap
from ticketsvc.text.source import Match, Pattern

# After these, numbers in brackets are what the sentence is about.
_INTRODUCERS = {
    "is", "are", "was", "be", "of", "to", "in", "on", "as", "and", "or", "the", "a", "like", "from", "into", "with",
    "get", "gives", "returns", "return", "prints", "becomes", "equals", "yields", "list", "array", "vector", "interval",
    "range", "shape", "input", "output", "index", "press", "type", "enter", "choose", "select", "option", "step",
    "page", "chapter", "section", "figure", "table", "issue", "version", "number", "item", "part", "line", "see",
    "contains", "contain", "holds", "has", "have", "sort", "sorted", "sorting", "print", "produces", "produced", "gave",
    "returned", "between", "than", "set", "tuple", "pair", "point", "numbers", "values", "indices", "coordinates",
    "for", "given", "consider", "take", "reverse", "merge", "sum", "room", "gate", "seat", "floor", "level", "row",
    "ist", "liste", "intervall", "est", "tableau", "intervalle", "es", "lista", "intervalo", "массив", "список",
    "отрезке", "배열", "리스트",
}  # fmt: skip
# A number between one of these and a noun is a count: scored [3] goals.
_COUNTING = regex.compile(
    r"\p{Ll}{2,}ed|won|lost|took|made|got|had|ate|sold|bought|spent|paid|found|saw|sent|ran|(?:take|need|cost|use|add|"
    r"want|include|require)s?|about|only|just|at|by|all|over|under|after|within|least|most|every|another|these|were"
)
_NO_NOUN = regex.compile(
    r" (?:an?|the|and|but|or|so|as|at|by|for|from|in|on|of|to|with|that|which|who|when|while|where|because|is|are|was|"
    r"were|has|have|had|can|may|will|\p{Ll}+(?:ly|ed))"
)
# Several numbers between these are sources, though the clause goes on: work [3, 4] shows.
_SOURCE = regex.compile(r"(?i)works?|stud(?:y|ies)|research(?:ers)?|papers?|authors|literature|reports|surveys|trials")
_REPORTING = regex.compile(
    r" (?:(?:show|suggest|report|confirm)(?:s|ed)?|(?:propose|argue|demonstrate|indicate|describe)[sd]?|found|have)"
)
_VARIABLES = {
    "list", "lst", "arr", "array", "item", "items", "args", "argv", "row", "rows", "col", "cols", "data", "values",
    "nums", "numbers", "result", "results", "matrix", "grid", "vec", "vector", "str", "string", "buf", "buffer", "foo",
    "parts", "match", "lines", "words", "names", "shape", "tuple", "stack", "queue", "elements", "int", "char", "index",
}  # fmt: skip
_LAST_TOKEN = regex.compile(r"(?r)(?<word>[\w.'’]*\w)?(?<sign>[^\w\s]*)(?<space>\s*)\Z")
_PROSE_WORD = regex.compile(r"\p{L}[\p{Ll}'’]{2,}|\p{Lu}{2,}|[\d.]+")
_UNSPACED_INTRODUCER = regex.compile(r"(?:[是为為到于於在按は]|数组|列表|区间|向量|输[入出]|返回|配列|リスト|区間)\Z")
# Several numbers after a space are a list, unless they close a clause that has made some claim.
_SEVERAL = regex.compile(r"[^\]]*\d ?[,，–-]")
_FIRST_WORD = regex.compile(r"(?:^|[\p{STerm}:\n])\s*\p{L}+ \Z")
_ZERO = regex.compile(r"\b0")
_CLAUSE_END = regex.compile(r"[\p{STerm},;:\r\n]|\Z")
_UNSPACED_SCRIPT = regex.compile(r"\p{Lo}\p{M}*\Z")


def _ascends(numbers: str) -> bool:
    """Sources in one pair of brackets are listed in order, each once."""
    first = [int(number) for number in regex.findall(r"\d+", numbers.partition("]")[0])]
    return first == sorted(set(first))


def _cites(before: str, word: str, numbers: str, following: str) -> bool:
    """For numbers that stand apart from the `word` before them."""
    if _SOURCE.fullmatch(word) or _REPORTING.fullmatch(following):
        return True
    if _SEVERAL.match(numbers):
        return not _FIRST_WORD.search(before) and bool(_CLAUSE_END.match(following))
    counts_a_noun = len(following) > 1 and not _NO_NOUN.fullmatch(following) and numbers.count("[") == 1
    return not (counts_a_noun and _COUNTING.fullmatch(word.lower()))


def is_citation(before: str, numbers: str, following: str) -> bool:
    """Whether `numbers`, such as "[1][2]" or "[3, 4]", cite a source. In doubt, they don't.

    `following` is the next character, or a space and the next word if that has a small letter.
    """
    last = _LAST_TOKEN.search(before)
    assert last
    word, sign = last["word"] or "", last["sign"]
    if not sign and _UNSPACED_INTRODUCER.search(word):
        return False
    if _ZERO.search(numbers) or sign.endswith(("=", "+", "→", "∈", "[", "(")):
        return False
    if not word or "\n" in last["space"]:
        return "," not in numbers or bool(sign)
    if sign.endswith((":", ",")) and last["space"]:
        return "," not in numbers
    if sign:
        return bool(last["space"]) or not sign.endswith(("]", "()"))
    if last["space"]:
        return word.lower() not in _INTRODUCERS and _ascends(numbers) and _cites(before, word, numbers, following)
    if _UNSPACED_SCRIPT.search(word) or before.endswith(("°C", "°F")):
        return True
    is_prose = _PROSE_WORD.fullmatch(word) and word.lower() not in _VARIABLES
    return bool(is_prose and (_CLAUSE_END.match(following) or not word.islower()))


def _numbered(match: Match, language: str | None) -> str:
    return word_gap(match, language) if is_citation(preceding(match), match[0], match["after"]) else match[0]


_BRACKET = r"[\[【［](?![^\w^\[]|\[\D)"
_NUMBERS = r"\d{1,3}(?: ?[,，–-] ?\d{1,3}){0,20}"
_CITED = rf"\[\[{_NUMBERS}\]\]|[\[【［]{_NUMBERS}[\]】］]"
_NUMBERED = rf"(?:{_CITED})(?:(?:[–-]|, ?)?(?:{_CITED})){{0,20}}(?=(?<after> \p{{Ll}}{{1,12}}|[\s\S]?))"
_FOOTNOTE = r"(?<![^\n])\[\^[\w-]{1,40}\]:|\[\^(?!\w-\w\])[\w-]{1,40}\^?\]"
_NAMED = rf"\[(?i:cite|citation|oaicite|source|doc|web|ref|note|nb|post|attached_file)s?[:_ ]{{0,2}}{_NUMBERS}\]"
_EDITORIAL = r"\[(?:cite_start|cite_end|citation needed|clarification needed|edit)\]"
_OF_A_FILE = r"[【\[][\w:]{1,40}†[^】\]\n]{0,200}[】\]]"
_ENTITY = r'\ue200entity\ue202\["\w{1,40}", ?"([^"]{1,100})"[^\ue200\ue201]{0,200}\ue201'
RULES = (
    Rule(_BRACKET, Pattern(f"{_FOOTNOTE}|{_NAMED}|{_EDITORIAL}|{_OF_A_FILE}")),
    Rule(_BRACKET, Pattern(_NUMBERED), _numbered),
    # ChatGPT sets its references between private characters, which are often lost on the way.
    Rule(r"\ue200", Pattern(_ENTITY), lambda match, _: match[1]),
    Rule(r"\ue200", Pattern(r"\ue200[^\ue200\ue201\n]{0,400}\ue201")),
    Rule(r"\b[cf](?![^i])", Pattern(r"(?:file)?cite(?:turn\d{1,3}[a-z]{1,10}\d{1,3}){1,20}")),
    Rule(r":", Pattern(r":{1,2}contentReference\[oaicite:\d{1,4}\]\{index=\d{1,4}\}")),
)
