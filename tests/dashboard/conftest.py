import pytest

from benchmarks.generated import put_all
from callscope.stores.local.store import LocalStore
from tests.dashboard.support import RESULTS, local_client


@pytest.fixture(scope="session")
def full(tmp_path_factory):
    """A dashboard over the generated results, for tests that change nothing."""
    folder = tmp_path_factory.mktemp("full")
    with LocalStore(folder) as store:
        put_all(RESULTS, store)
    return local_client(folder)


@pytest.fixture
def store(tmp_path):
    with LocalStore(tmp_path) as store:
        yield store
