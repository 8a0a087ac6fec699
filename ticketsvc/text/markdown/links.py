"""Which brackets in Markdown are links, and which links only cite a source."""

import regex

from ticketsvc.text.prose.citations import is_citation

_CUES = {
    "sad", "happy", "angry", "calm", "excited", "nervous", "surprised", "soft", "slow", "fast", "loud", "pause",
    "whisper", "whispers", "whispering", "laugh", "laughs", "laughing", "sigh", "sighs", "sighing", "shouting",
}  # fmt: skip
_WORDS = regex.compile(r"[a-z ]+")
_SENTENCE_START = regex.compile(r"(?:^|\p{STerm})\W*\Z")
_INDEXED = regex.compile(r"[a-zA-Z\d_\])]\Z")
_NOTE = regex.compile(r"\^?\d{1,2}\^?")
# A linked number may be one of the sentence's words: Apollo [11](…) took [3](…) men.
_AFTER_A_WORD = regex.compile(r"\p{L} \Z")
_COUNTED = regex.compile(r" (?!(?:and|but|or|so|while|which|that|because|when|in|with|as|to)\b)\p{Ll}")
SITE_IN_BRACKETS = regex.compile(r"\(\[(?<site>[^\[\]]{1,80})\]\((?<address>[^\s()]+)\)\)")
_HOST = regex.compile(r"[\w-]+(?:\.[\w-]+)+")
_FROM_A_MODEL = regex.compile(r"utm_source=(?:chatgpt\.com|openai)")
_ANCHOR_SIGNS = {"#", "¶", "§", "↩", "↩\ufe0e"}


def is_reference(before: str, text: str, label: str) -> bool:
    """Whether `[text][label]` is a link. Its definition comes last, so a stream can't wait for it.

    It may be `grid[y][x]`, the citations `[2][3]`, or the voice cues `[sad][slowly]`.
    """
    if _INDEXED.search(before) or not any(map(str.isalpha, text)) or regex.search(r"^\^|:\s?\d|^doc\d", text + label):
        return False
    if not (_WORDS.fullmatch(text) and _WORDS.fullmatch(label)) or label in text:
        return True
    has_cue = any(word in _CUES or word.endswith("ly") for word in f"{text} {label}".split())
    return not has_cue and not _SENTENCE_START.search(before)


def is_mark(before: str, text: str, address: str, after: str) -> bool:
    """Whether a link is a heading's anchor or a citation's number."""
    if text in _ANCHOR_SIGNS:
        return "#" in address
    if _AFTER_A_WORD.search(before) and text.isdigit() and (len(text) > 1 or _COUNTED.match(after)):
        return False
    return bool(_NOTE.fullmatch(text)) and bool(before.rpartition("\n")[2].strip()) and is_citation(before, text, ".")


def is_call(before: str, address: str) -> bool:
    """Whether `[text](address)` is code, as in handlers[name](event)."""
    return address.isidentifier() and bool(_INDEXED.search(before))


def is_source_note(before: str, note: regex.Match[str]) -> bool:
    """Whether a SITE_IN_BRACKETS is the kind that models which search the web put after a claim."""
    follows_sentence = regex.search(r"\p{STerm}\s*\Z", before)
    return bool(_FROM_A_MODEL.search(note["address"]) or (follows_sentence and _HOST.fullmatch(note["site"])))
