"""A listener can't count cells that are silent, so the cell after an empty one is said with its column's name."""

_KEPT_CHARS = 200
_NAME_CHARS = 40


class Table:
    def __init__(self) -> None:
        self._names: list[str] | None = None
        self._row: list[str] = []
        self._is_head = False
        self._has_gap = False

    def begin_cell(self, *, is_head: bool, spans: bool = False) -> None:
        """After a cell that `spans` others, the columns can't be counted."""
        if spans:
            self._names = []
        if self._row and not self._row[-1]:
            self._has_gap |= bool(self._column_name())
        self._row.append("")
        self._is_head = is_head

    def add(self, text: str) -> str:
        """Notes more of the cell's text, and returns the name that is due before it, if any."""
        cell = (self._row.pop() if self._row else "") + text
        self._row.append(cell.lstrip()[:_KEPT_CHARS])
        if not (self._has_gap and self._row[-1]):
            return ""
        self._has_gap = False
        return self._column_name()

    def end_row(self) -> None:
        if self._names is None:
            self._names = [" ".join(cell.split()) for cell in self._row] if self._is_head else []
        self._row, self._has_gap = [], False

    def _column_name(self) -> str:
        names, column = self._names or [], len(self._row) - 1
        return names[column] if column < len(names) and len(names[column]) <= _NAME_CHARS else ""
