import contextlib
import gc
import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.postgres import Postgres
from tests.support.processes import Process, Provider, Service

Process.forks = True  # the benchmarks leave this off, because they measure start-up and memory

# FUZZ_RUNS turns the quick, seeded property tests into a fuzz run.
settings.register_profile(
    "project",
    max_examples=int(os.environ.get("FUZZ_RUNS", "200")),
    derandomize="FUZZ_RUNS" not in os.environ,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("project")


def pytest_collection_modifyitems(items):
    """The soak goes first, as it is the longest. Each slow browser's tests follow together, so it starts few times."""
    items.sort(key=lambda item: [name not in item.nodeid for name in ("test_soak.py", "firefox", "webkit")])


def pytest_collection_finish():
    """Spares the garbage collector all that the tests import, and the frequent walks over thousands of clients."""
    gc.freeze()
    gc.set_threshold(20_000)


def skips(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    return reporter.stats.get("skipped", []) if reporter else []


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skip is a test that silently didn't run."""
    if os.environ.get("CI") and skips(session.config):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_unconfigure(config):
    """The last line says what the skipped tests lack."""
    if skipped := skips(config):
        missing = sorted({report.longrepr[2].removeprefix("Skipped: needs ") for report in skipped})
        print(f"{len(skipped)} skipped for lack of {', '.join(missing)}. To install it all: scripts/install-programs")


@contextlib.contextmanager
def launcher(folder):
    """Starts services, each on a new provider unless given one, and checks at the end that none met a bug."""
    services = []
    with contextlib.ExitStack() as stack:

        def start(provider_options=None, *, beside=None, **service_settings):
            provider = beside.provider if beside else stack.enter_context(Provider(folder, **provider_options or {}))
            service = Service(folder, provider, **{"METRICS_TOKEN": "canary-metrics-token"} | service_settings)
            service.key = beside and beside.key
            services.append(stack.enter_context(service))
            return service

        yield start
        for service in services:
            assert not [line for line in service.log.splitlines() if '"level": "error"' in line or line[:1] != "{"]


@pytest.fixture
def launch(tmp_path):
    """`launch({"first_audio_delay": 1}, DAILY_CHARS=10)`. With `beside=service`, a second instance."""
    with launcher(tmp_path) as start:
        yield start


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """One service for a whole module, on a provider with no delays."""
    with launcher(tmp_path_factory.mktemp("service")) as start:
        yield start({"frame_bytes": 4095})


@pytest.fixture(scope="module")
def provider(service):
    return service.provider


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with Postgres(tmp_path_factory.mktemp("postgres"), fsync=False) as server:  # a busy disk would stall it
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/shared.db"
    return request.getfixturevalue("postgres").new_database()
