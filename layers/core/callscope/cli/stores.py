"""Opens the store that a command should read."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from callscope.errors import StoreError
from callscope.stores.local import LocalStore
from callscope.stores.store import Store


@contextmanager
def open_store(folder: Path, stack: str | None) -> Iterator[Store]:
    if stack is None:
        with LocalStore(folder, create=False) as store:
            yield store
        return
    if not find_spec("boto3"):
        raise StoreError("--stack needs boto3: run `pip install '.[aws]'` in the checkout")
    from botocore.exceptions import BotoCoreError, ClientError

    from callscope.stores.cloud import CloudStore

    try:
        yield CloudStore.of_stack(stack)
    except (BotoCoreError, ClientError) as error:
        raise StoreError(f"cannot read the stack {stack}: {error}") from None
