"""What is known of each language: its abbreviations, and the few words that are said for what a text only shows."""

from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple

import regex


class Words(NamedTuple):
    yes: str
    no: str
    crossed_out: str
    done: str
    to_do: str
    stars: str
    decimal_point: str = ","


# The translations are model-made.
_WORDS = {
    "en": Words("yes", "no", "crossed out", "Done", "To do", "stars", "."),
    "de": Words("ja", "nein", "durchgestrichen", "Erledigt", "Offen", "Sterne"),
    "es": Words("sí", "no", "tachado", "Hecho", "Pendiente", "estrellas"),
    "fr": Words("oui", "non", "barré", "Fait", "À faire", "étoiles"),
    "it": Words("sì", "no", "barrato", "Fatto", "Da fare", "stelle"),
    "nl": Words("ja", "nee", "doorgestreept", "Gedaan", "Te doen", "sterren"),
    "pt": Words("sim", "não", "riscado", "Feito", "A fazer", "estrelas"),
    "pl": Words("tak", "nie", "przekreślone", "Zrobione", "Do zrobienia", "gwiazdki"),
    "ru": Words("да", "нет", "зачёркнуто", "Сделано", "Не сделано", "звезды"),
    "uk": Words("так", "ні", "закреслено", "Зроблено", "Не зроблено", "зірки"),
    "ar": Words("نعم", "لا", "مشطوب", "تم", "لم يتم", "نجوم", "."),
    "hi": Words("हाँ", "नहीं", "काटा गया", "पूरा", "बाकी", "सितारे", "."),
    "zh": Words("是", "否", "已划掉", "已完成", "待办", "星", "."),
    "ja": Words("はい", "いいえ", "取り消し", "完了", "未完了", "つ星", "."),
    "ko": Words("예", "아니요", "취소됨", "완료", "할 일", "스타", "."),
}
# In any other language the voice gets a sign, for which it may have a word of its own.
_SIGNS = Words("✓", "✗", "✗", "✓", "☐", "★")
# Letters that tell a language, the most telling first. Any other script is "und", for undetermined.
_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]", "ko": r"\p{Hangul}", "zh": r"\p{Han}", "uk": "[іїєґ]", "ru": r"\p{Cyrillic}",
    "ar": r"\p{Arabic}", "hi": r"\p{Devanagari}",
}  # fmt: skip
# About a syllable each. A lone letter, such as π, is a symbol.
_LATIN = regex.compile(r"\p{Latin}{2,3}")
_NOT_LATIN = regex.compile(r"(?!\p{Latin})(?:\p{Lo}|\p{L}{2,3})")
_ABBREVIATIONS = files(__package__).joinpath("abbreviations.txt").read_text("utf-8").splitlines()


@lru_cache(maxsize=256)
def language_code(language: str | None) -> str:
    """The "de" of "de-AT". English stands in where no language is named."""
    return (language or "en").replace("_", "-").partition("-")[0].lower()


@lru_cache(maxsize=64)
def language_by_script(text: str) -> str | None:
    """The likeliest language for the script that a text is plainly in, if it has any words."""
    if len(_NOT_LATIN.findall(text)) <= 2 * len(_LATIN.findall(text)):
        return "en" if _LATIN.search(text) else None
    return next((code for code, letters in _SCRIPTS.items() if regex.search(letters, text)), "und")


def is_english(language: str | None) -> bool:
    return language_code(language) == "en"


def words_in(language: str | None) -> Words:
    return _WORDS.get(language_code(language), _SIGNS)


@lru_cache(maxsize=256)
def abbreviations(group: str) -> set[str]:
    """Those of a language's code, or of another group in abbreviations.txt."""
    return {word for line in _ABBREVIATIONS if line.startswith(f"{group} ") for word in line.split()[1:]}
