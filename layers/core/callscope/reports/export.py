"""Writes the report files that Athena reads. Each is rewritten whole, so nothing is ever appended or counted twice."""

import gzip
from collections.abc import Callable, Container, Iterable
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from typing import TYPE_CHECKING

from callscope.reports.tables import FORMAT_VERSION, CallRow, FileRow, FlowRow, FlowStepRow, ItemRow, Row, TopicRow

if TYPE_CHECKING:
    from callscope.reports.feed import Feed, Lines
    from callscope.stores.cloud.s3 import Bucket

FOLDER, QUERY_RESULTS = f"tables/v{FORMAT_VERSION}/", "query-results/"
PARTITIONED: tuple[type[Row], ...] = (CallRow, ItemRow, FileRow)
WHOLE: tuple[type[Row], ...] = (TopicRow, FlowRow, FlowStepRow)
_ENDING, _THREADS = ".json.gz", 8


def file_key(table: str, name: str) -> str:
    return f"{FOLDER}{table}/{name}{_ENDING}"


def write_files(bucket: "Bucket", name: str, tables: Iterable[type[Row]], parts: Iterable["Lines"]) -> None:
    """A file of that name in each table's folder, or none where there are no rows."""
    packed = {row.table: BytesIO() for row in tables}
    files = {table: gzip.GzipFile(None, "wb", 5, buffer, mtime=0) for table, buffer in packed.items()}
    for lines in parts:
        for table, text in lines.items():
            files[table].write(text.encode())
    for table, file in files.items():
        has_rows, key = file.tell() > 0, file_key(table, name)
        file.close()
        if has_rows:
            bucket.write(key, packed[table].getvalue(), "application/gzip")
        else:
            bucket.delete(key)


def export_changes(
    feed: "Feed", bucket: "Bucket", has_time: Callable[[], bool], only: Container[str] | None = None
) -> tuple[int, int]:
    """How many partitions were rewritten, and how many are left for the next run."""

    def rewrite(changed: tuple[str, str]) -> bool:
        if not has_time():
            return False
        write_files(bucket, changed[0], PARTITIONED, feed.lines_in(changed[0]))
        feed.unmark(*changed)
        return True

    with ThreadPoolExecutor(_THREADS) as pool:
        done = list(pool.map(rewrite, (one for one in feed.changed() if only is None or one[0] in only)))
    return sum(done), len(done) - sum(done)


def written_partitions(bucket: "Bucket") -> set[str]:
    keys = (key for row in PARTITIONED for key, _ in bucket.listing(f"{FOLDER}{row.table}/"))
    return {key.rpartition("/")[2].removesuffix(_ENDING) for key in keys}
