"""The admin page's requests on a large database."""

from bench.measures.storage import fill_ledger
from bench.report import Figure, Row
from bench.rig import Rig, Server
from bench.rounds import alternate, timed
from bench.speech import INSTANT, require

_TOKEN = "bench-admin-token"
_VIEWS = {
    "Opening the page": ["live", "spending?days=30", "subjects?days=1", "readings"],
    "The chart for 90 days": ["spending?days=90"],
    "Top subjects for 7 days": ["subjects?days=7"],
    "Top subjects for 30 days": ["subjects?days=30"],
}


async def admin_page(rig: Rig) -> list[Row]:
    """The requests behind each view of the admin page, one after another, on the database of `ledger` (SQLite, a
    million rows, 5,000 subjects who all speak every day) beside an empty one."""
    rig.provider(INSTANT)
    url, rows = f"sqlite:///{rig.folder() / 'large.db'}", rig.size(1_000_000, quick=10_000)
    fill_ledger(url, rows)
    services = large, _ = rig.ticketsvc(database_url=url, ADMIN_TOKEN=_TOKEN), rig.ticketsvc(ADMIN_TOKEN=_TOKEN)
    top = await large.http.get("/admin/subjects?days=7", _TOKEN)
    require(top["subjects"], "The large database has no top subjects.")

    async def load(service: Server, paths: list[str]) -> None:
        for path in paths:
            await service.http.get(f"/admin/{path}", _TOKEN)

    async def compare(view: str, paths: list[str]) -> Row:
        full, empty = await alternate(services, rig.size(7, quick=1), lambda service: timed(load(service, paths)))
        return Row(view, Figure(full, "ms", f"{rows:,} rows"), Figure(empty, "ms", "empty"))

    return [await compare(view, paths) for view, paths in _VIEWS.items()]
