"""What is known of each language: its abbreviations, and the few words that are said for what a text only shows."""

from functools import lru_cache
from importlib.resources import files
from typing import NamedTuple


class Words(NamedTuple):
    yes: str
    no: str
    crossed_out: str
    done: str
    to_do: str
    decimal_point: str = ","


# The translations are model-made.
_WORDS = {
    "en": Words("yes", "no", "crossed out", "Done", "To do", "."),
    "de": Words("ja", "nein", "durchgestrichen", "Erledigt", "Offen"),
    "es": Words("sí", "no", "tachado", "Hecho", "Pendiente"),
    "fr": Words("oui", "non", "barré", "Fait", "À faire"),
    "it": Words("sì", "no", "barrato", "Fatto", "Da fare"),
    "nl": Words("ja", "nee", "doorgestreept", "Gedaan", "Te doen"),
    "pt": Words("sim", "não", "riscado", "Feito", "A fazer"),
    "pl": Words("tak", "nie", "przekreślone", "Zrobione", "Do zrobienia"),
    "ru": Words("да", "нет", "зачёркнуто", "Сделано", "Не сделано"),
    "zh": Words("是", "否", "已划掉", "已完成", "待办", "."),
    "ja": Words("はい", "いいえ", "取り消し", "完了", "未完了", "."),
    "ko": Words("예", "아니요", "취소됨", "완료", "할 일", "."),
}
# In any other language the voice gets a sign, for which it may have a word of its own.
_SIGNS = Words("✓", "✗", "✗", "✓", "☐")
_ABBREVIATIONS = files(__package__).joinpath("abbreviations.txt").read_text("utf-8").splitlines()


@lru_cache(maxsize=256)
def language_code(language: str | None) -> str:
    """The "de" of "de-AT". English stands in where no language is named."""
    return (language or "en").replace("_", "-").partition("-")[0].lower()


def is_english(language: str | None) -> bool:
    return language_code(language) == "en"


def words_in(language: str | None) -> Words:
    return _WORDS.get(language_code(language), _SIGNS)


@lru_cache(maxsize=256)
def abbreviations(group: str) -> set[str]:
    """Those of a language's code, or of another group in abbreviations.txt."""
    return {word for line in _ABBREVIATIONS if line.startswith(f"{group} ") for word in line.split()[1:]}
