"""Brings a bucket's unfinished files to this machine, a page of the listing at a time."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from callscope import limits
from callscope.errors import CallscopeError, InputError, NothingToAnalyzeError
from callscope.intake.ledger import Ledger
from callscope.intake.outcomes import blank_outcome, record_file
from callscope.intake.reading import not_analyzed
from callscope.intake.sources import SourceFile, fingerprint
from callscope.intake.work import Work
from callscope.operations.backfill import Batch, listed, unfinished
from callscope.readers.files import check_name
from callscope.results import NotAnalyzed
from callscope.settings import Settings
from callscope.stores.cloud.arrivals import Arrivals, file_for
from callscope.stores.cloud.dynamodb import THREADS
from callscope.stores.cloud.s3 import Bucket
from callscope.stores.store import Store


def downloads(bucket: str, prefix: str, store: Store, settings: Settings) -> Iterator[Batch]:
    """A batch's files last until the next is asked for."""
    arrivals = Arrivals()

    def fetch(work: Work, scratch: str) -> tuple[SourceFile, NotAnalyzed | None]:
        file = file_for(work, Path(scratch, fingerprint(work.key)))
        try:
            check_name(work.key)
            fetched = arrivals.fetch(work, file, limits.JSON_LINES_BYTES)
        except (InputError, NothingToAnalyzeError) as error:
            return file, not_analyzed(error, file, None, settings)
        except OSError as error:
            raise CallscopeError(f"cannot download into {scratch}: {error.strerror}") from None
        return fetched.file if fetched else file, None

    for page in listed(Bucket(bucket), prefix):
        works = [work for one in page if (work := unfinished(one, store))]
        with TemporaryDirectory() as scratch, ThreadPoolExecutor(THREADS) as pool:
            fetched = list(pool.map(partial(fetch, scratch=scratch), works))
            refused = [(file, why) for file, why in fetched if why]
            for file, why in refused:
                list(record_file([why], blank_outcome(file, settings), Ledger(store), store))
            yield Batch([file for file, why in fetched if not why], len(page) - len(works), [why for _, why in refused])
