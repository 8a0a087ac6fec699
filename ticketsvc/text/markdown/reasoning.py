"""The ways in which models wrap what is not their answer."""

from functools import cache

import regex

from ticketsvc.text.source import Pattern, Source

_THOUGHT = r"(?:ant|in(?:ner|ternal)_|chain_of_)?(?:think|thinking|thoughts?|reasoning|monologue)(?:_process)?"
_THINKING = rf"(?:\w{{1,10}}:)?(?:{_THOUGHT}|reflection|scratchpad|analysis|思考)"
_TOOLS = r"tool_(?:calls?|use|code|response|result)|function_(?:calls?|results?)"
_ATTRIBUTES = r"(?:\s[^<>]{0,300})?"
# The HTML blocks that hold no prose are found and skipped in the same way.
_ELEMENT = Pattern(rf"(?i:<({_THINKING}|{_TOOLS}|script|style|pre|svg)){_ATTRIBUTES}(?<!/)>")
_CLOSING_TAG = rf"(?i:</{_THINKING}>)"
_CAPTION = r"(?i:thinking|thoughts?|reasoning)\b(?! (?:about|behind|on|of|experiment))|已?(?:深度)?思考(?!题)|推理过程"
_SUMMARY = rf"\s{{0,20}}<summary{_ATTRIBUTES}>(?:[^\w<]|<\w{{1,6}}>|\ufe0f){{0,12}}(?:{_CAPTION})"

# Each opening mark with its closing mark.
_WRAPPINGS = [
    (r"""<details [^<>]{0,100}?type=["'](?:reasoning|tool_calls|code_interpreter)["']""", r"</details>"),
    (rf"<details{_ATTRIBUTES}>{_SUMMARY}", r"</details>"),
    (r":::thinking", r":::(?!\w)"),
    (r"\[THINK\]", r"\[/THINK\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)", r"<\|(?:end|call)\|>"),
    (r"\[Start thinking\]", r"\[End thinking\]"),
]
_OPENERS = [(Pattern(opener), Pattern(closer)) for opener, closer in _WRAPPINGS]
_ANY_OPENER = Pattern("|".join(opener for opener, _ in _WRAPPINGS))
ANSWER_HEADER = Pattern(r"(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>")
# The first three closing marks end other things too.
CLOSER = Pattern("|".join([_CLOSING_TAG, *(closer for _, closer in _WRAPPINGS[3:])]))

_MENTIONED = Pattern(r" (?!(?:the )?user|ok|we |let|i )\p{Ll}|[,.:;)] |(?<=<(?:script|style|pre|svg)>) ?\p{L}")
_MENTION_REACH = 2000
_LONE_CLOSER = regex.compile(rf"{_CLOSING_TAG}|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>")
_ANY_OPENING_TAG = regex.compile(rf"(?i:<{_THINKING})[ >]|{_ANY_OPENER.expression}")
_AFTER_A_THOUGHT = regex.compile(r"""(?:^|[\r\n]|\p{STerm}["”)]?)[ \t]*\Z|[^\s`"'“‘(]\Z""")


@cache
def _closed_soon(name: str) -> Pattern:
    return Pattern(rf"(?! (?:and|or) </)(?:(?!<{name})[\s\S]){{0,{_MENTION_REACH}}}?(?i:</{name}>)")


@cache
def _closing_tag(name: str) -> Pattern:
    """Not one that is quoted as code."""
    return Pattern(rf"(?!(?<=`)</{name}>`)(?i:</{name}\s?>)")


def closer_of_block(source: Source, at: int) -> Pattern | None:
    """What ends the unspoken block that opens at `at`, the start of a line, if one does."""
    if element := source.match(_ELEMENT, at):
        _, colon, name = element[1].lower().rpartition(":")
        name = rf"\w+:{name}" if colon else name
        # "<think> is a tag" only speaks of one, unless it is closed.
        is_mention = source.match(_MENTIONED, element.end()) and not source.match(_closed_soon(name), element.end())
        return None if is_mention else _closing_tag(name)
    if source.match(_ANY_OPENER, at):
        return next(closer for opener, closer in _OPENERS if opener.whole.match(source.text, at))
    return None


def unopened_end(text: str) -> int:
    """Where the answer begins in a whole text whose reasoning has only a closing tag, or else 0."""
    closer = _LONE_CLOSER.search(text)
    if not closer or _ANY_OPENING_TAG.search(text, 0, closer.start()):
        return 0
    before = text[: closer.start()]
    is_in_code = (before.count("\n```") + before.startswith("```")) % 2
    return closer.end() if _AFTER_A_THOUGHT.search(before[-40:]) and not is_in_code else 0
