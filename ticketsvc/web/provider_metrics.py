"""The providers' status, as metrics."""

from collections import Counter
from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ticketsvc.providers.faults import Kind
from ticketsvc.scheduling.router import ProviderStatus


class ProviderMetrics(Collector):
    def __init__(self, providers: list[ProviderStatus]) -> None:
        self._providers = providers

    def collect(self) -> Iterator[Metric]:
        yield from self._lanes()
        down = _gauge("provider_down", "1 from a failure of the provider as a whole until it next speaks")
        faults = _counter("provider_faults", "Attempts and connections that failed, made up for or not", "kind")
        stood_in = _counter("stand_in_pieces", "Pieces that a stand-in spoke in this provider's place")
        for provider in self._providers:
            down.add_metric([provider.name], provider.outage is not None)
            stood_in.add_metric([provider.name], provider.stand_in_pieces)
            counts = sum((lanes.fault_counts for lanes in provider.lanes), Counter[Kind]())
            for kind in Kind:  # increase() can't see the faults that a series is born with
                faults.add_metric([provider.name, kind.value], counts[kind])
        yield from (down, faults, stood_in)

    def _lanes(self) -> Iterator[Metric]:
        connections = _gauge("provider_connections", "Connections to the provider", "key", "state")
        requests = _gauge("provider_requests", "Requests for speech under way at the provider", "key")
        limits = {
            "connections": _gauge("provider_connection_limit", "A key's limit on connections; 0 while it rests", "key"),
            "requests": _gauge("provider_request_limit", "A key's limit on requests; 0 while it rests", "key"),
        }
        for provider in self._providers:
            for lanes in provider.lanes:
                labels = [provider.name, str(lanes.key)]
                limits[lanes.kind].add_metric(labels, lanes.limit)
                if lanes.kind == "requests":
                    requests.add_metric(labels, lanes.busy)
                    continue
                for state, count in lanes.states.items():
                    connections.add_metric([*labels, state], count)
        yield from (connections, requests, *limits.values())


def _gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"ticketsvc_{name}", meaning, labels=("provider", *labels))


def _counter(name: str, meaning: str, *labels: str) -> CounterMetricFamily:
    return CounterMetricFamily(f"ticketsvc_{name}", meaning, labels=("provider", *labels))
