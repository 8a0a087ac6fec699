"""Of a web address, only the host is said."""

from ticketsvc.text.prose.rules import Rule
from ticketsvc.text.source import Pattern

# An address ends before white space, a bracket that it didn't open, and the punctuation of its sentence.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\u3000-\u303f\uff00-\uffef"
_ADDRESS_CHAR = rf"""[^\s<>"()\[\]\p{{Pi}}\p{{Pf}}{_UNSPACED}—…]"""
_ADDRESS_PART = rf"[.,;:!?'*]{{0,5}}+(?:{_ADDRESS_CHAR}|\({_ADDRESS_CHAR}{{0,100}}\)|\[\w{{0,20}}\])"
_PATH = rf"(?:{_ADDRESS_PART}){{0,100}}+(?<more>(?={_ADDRESS_PART}))?"
_USER = r"(?:[\w.:%-]{1,100}@)?"
_HOST = r"(?<host>[a-zA-Z\d-]{1,63}(?:\.[a-zA-Z\d-]{1,63}){0,10}(?::\d{1,5})?)"
_URL = Rule(
    r"(?<![a-zA-Z\d@.])[hwf](?![^twst])",
    Pattern(rf"(?:(?:https?|wss?|ftp)://{_USER}(?:www\.)?|www\.){_HOST}(?:(?=[/?#]){_PATH})?"),
    lambda match, _: match["host"],
    Pattern(_PATH),
)
# Without a scheme, "socket.io/React" may be two words. A query or a long path is nobody's words.
_BARE_PATH = Rule(
    r"(?<=[a-z\d]\.(?:com|org|net|edu|gov|io|ai|dev|app|be|uk|de|fr|cn|jp))[/?]",
    Pattern(rf"(?=[\w/.%-]{{0,100}}\?\w{{1,40}}=|/[\w/.%-]{{30}}){_PATH}"),
    rest=Pattern(_PATH),
)
_DATA_CHAR = r"[a-zA-Z\d+/=%_-]|[.,:;'](?=[a-z\d%/])"
_DATA = rf"(?:{_DATA_CHAR}){{0,200}}+(?<more>(?={_DATA_CHAR}))?"
_MEDIA_TYPE = r"[\w/+.;=-]{0,80};base64|(?:image|text|application)/[\w+.;=-]{1,80}"
DATA_URL = Rule(r"\bd(?![^a])", Pattern(rf"data:(?:{_MEDIA_TYPE}),{_DATA}"), rest=Pattern(_DATA))
RULES = (_URL, _BARE_PATH, DATA_URL)
