"""The parts of `callscope flow` that read stored calls."""

from pathlib import Path

from callscope.cli.flow.files import writing
from callscope.errors import CallscopeError, InputError
from callscope.flows import Table


def weighed_by_calls(table: Table, folder: Path, stack: str | None) -> Table:
    from callscope.cli.stores import open_store
    from callscope.feedback.traffic import FEWEST_TRANSCRIPTS, weigh
    from callscope.stores.store import stored_reasons

    if not any(row.topics or row.examples for row in table.rows):
        raise InputError("no row has a topic or examples to find its calls by; add one of those columns")
    with open_store(folder, stack) as store:
        weighed = weigh(table, {}, lambda: stored_reasons(store))
    if weighed.basis == "table":
        raise InputError(
            f"fewer than {FEWEST_TRANSCRIPTS} stored inbound calls fit its topics and examples; "
            "analyse more, or leave out --from-calls"
        )
    note = f"the weights come from {weighed.calls:,} stored calls"
    # What the reader noted of the table's own weights no longer holds.
    notes = [one for one in table.notes if "calls" not in one]
    return weighed.table.model_copy(update={"notes": (*notes, note)})


def write_draft(path: Path, folder: Path, stack: str | None) -> None:
    from callscope.cli.stores import open_store
    from callscope.feedback.traffic import draft_table
    from callscope.stores.store import stored_reasons

    if path.suffix.lower() != ".csv":
        raise CallscopeError("the draft is a CSV file; end its name with .csv")
    with open_store(folder, stack) as store:
        text = draft_table(stored_reasons(store))
    # With the mark by which Excel knows UTF-8, and never over a table that someone has worked on.
    with writing(path), path.open("x", encoding="utf-8-sig", newline="") as file:
        file.write(text)
