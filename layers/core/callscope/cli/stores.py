"""Opens the store that a command should use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import SecretStr

from callscope.errors import StoreError
from callscope.extras import need_extra
from callscope.settings import Settings
from callscope.stores.local.store import LocalStore
from callscope.stores.store import Store, customisation_of, promoted_model

if TYPE_CHECKING:
    from callscope.pipeline import Pipeline


@contextmanager
def open_store(folder: Path, stack: str | None, *, create: bool = False) -> Iterator[Store]:
    if stack is None:
        with LocalStore(folder, create=create) as store:
            yield store
        return
    with reaching(stack):
        from callscope.stores.cloud.store import CloudStore

        yield CloudStore.of_stack(stack)


@contextmanager
def reaching(stack: str) -> Iterator[None]:
    """`stack` may also be an S3 location."""
    need_extra("aws", ["boto3"], "using AWS")
    from botocore.exceptions import BotoCoreError, ClientError

    try:
        yield
    except (BotoCoreError, ClientError) as error:
        raise StoreError(f"cannot use {'the stack ' * ('/' not in stack)}{stack}: {error}") from None


def customer_settings(store: Store, stack: str | None, given: Settings | None = None) -> Settings:
    """With the key that this store's customers are hashed with."""
    if isinstance(store, LocalStore):
        key = os.environ.get("CALLSCOPE_CUSTOMER_KEY") or store.customer_key()
    else:
        import boto3

        from callscope.stores.cloud.dynamodb import stack_outputs

        (secret,) = stack_outputs(stack or "", "CustomerKey")
        key = boto3.client("secretsmanager").get_secret_value(SecretId=secret)["SecretString"]
    return (given or Settings()).model_copy(update={"customer_key": SecretStr(key)})


@contextmanager
def open_intake(folder: Path, settings: Settings) -> Iterator[tuple[LocalStore, "Pipeline"]]:
    """The local store, and a pipeline for taking calls into it."""
    from callscope.pipeline import Pipeline

    with LocalStore(folder) as store:
        held = customisation_of(store)
        settings = settings.model_copy(update={"model": settings.model or promoted_model(store, held)})
        yield store, Pipeline(customer_settings(store, None, settings), held)


@contextmanager
def open_pipeline(
    folder: Path, stack: str | None, model: Path | None, *, create: bool = False
) -> Iterator[tuple[Store, "Pipeline"]]:
    """The store, and a pipeline with its model, scorecards, calibration and topics."""
    from callscope.pipeline import Pipeline

    with open_store(folder, stack, create=create) as store:
        held = customisation_of(store)
        yield store, Pipeline(Settings(model=model or promoted_model(store, held)), held)
