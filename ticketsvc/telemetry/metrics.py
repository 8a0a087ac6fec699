"""What /metrics shows. No label holds anything that a client chose."""

from importlib.metadata import version

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ticketsvc.errors import Code

_SECONDS = (0.005, 0.02, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 20, 30)


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"ticketsvc_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"ticketsvc_{name}", meaning, labels, registry=registry)

        def histogram(name: str, meaning: str) -> Histogram:
            return Histogram(f"ticketsvc_{name}_seconds", meaning, buckets=_SECONDS, registry=registry)

        gauge("build_info", "Always 1; its label is the release", "version").labels(version("ticketsvc")).set(1)
        self.tickets = counter("tickets", "Tickets issued")
        self.characters = counter("characters", "Characters that the provider billed")
        self.units = counter("units", "Units that the provider reported")
        self.cache_hits = counter("cache_hits", "Segments served at no cost")
        self.evicted_bytes = counter("evicted_bytes", "Stored audio deleted to stay within AUDIO_STORE_MB")
        self.errors = counter("errors", "Refusals and failures", "code")
        for code in Code:  # increase() can't see the errors that a series is born with
            self.errors.labels(code.value)
        self.queue_wait = histogram("queue_wait", "How long a silent listener's piece waited for a lane")
        self.first_audio = histogram("first_audio", "From an idle session's flush to its first audio")
        self.sessions = gauge("sessions", "Open sessions and HTTP syntheses")
        self.link_requests = gauge("link_requests", "Open requests on the links of readings")
        self.queue_depth = gauge("queue_depth", "Pieces waiting for a lane")
        self.buffered = gauge("buffered_bytes", "Audio waiting for its readers")
        self.tasks = gauge("tasks", "Tasks on the event loop")
        self.budget = gauge("budget_characters", "An app's daily budget; the service's is under *", "app")
        self.budget_remaining = gauge("budget_remaining_characters", "What is left of it today", "app")
        self.monthly_budget = gauge("monthly_budget_characters", "A monthly budget, likewise", "app")
        self.monthly_budget_remaining = gauge("monthly_budget_remaining_characters", "What is left of it", "app")
        self.spent = gauge("spent_characters", "An app's spending this day or month", "app", "period")
        self.store_bytes = gauge("store_bytes", "The size of the database, and of readings' text and audio", "part")
