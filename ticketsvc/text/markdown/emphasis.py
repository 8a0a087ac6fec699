"""Tells marks of emphasis from the same characters as symbols, where CommonMark can't or gets it wrong.

The parser sees one passage at a time, and a sentence is not kept waiting for a closing mark.
"""

import regex

_OPERAND_END = regex.compile(r"[\p{Lu}\p{Ll}\d)\]]")
_OPERAND_START = regex.compile(r"[\p{Lu}\p{Ll}\d(]")
_WORD_START = regex.compile(r"""[\p{L}\p{N}\p{Pi}\p{Ps}\p{Sc}\p{So}"'`<¿¡*_]""")


def is_symbol(before: str, marks: str, after: str) -> bool:
    """Whether marks are meant to be seen, even if the parser has paired them: 2*3*4, x**2, 3~5 and snake_case."""
    if marks[0] == "~" and marks != "~~":
        return True
    if before + after in ('""', "''", "“”", "()"):
        return True
    is_between_operands = _OPERAND_END.match(before) and _OPERAND_START.match(after)
    return bool(is_between_operands) and (marks != "**" or not after.isalpha())


def could_open(before: str, marks: str, after: str) -> bool:
    if is_symbol(before, marks, after) or after.isspace():
        return False
    if marks[0] != "*" and before.isalnum():
        return False
    return len(marks) > 1 or (bool(_WORD_START.match(after)) and not _OPERAND_END.match(before))


def is_stray(before: str, marks: str, after: str) -> bool:
    """Whether marks that open nothing are left over from emphasis, as in `**Note: **`."""
    return marks in ("**", "***") and not is_symbol(before, marks, after) and not (before + after).isspace()
