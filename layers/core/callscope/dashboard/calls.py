"""Lists of calls, their export, and the page of one call."""

from collections.abc import Iterator

from flask import Blueprint, Response, abort, redirect, render_template, request, stream_with_context
from werkzeug.wrappers import Response as Redirect

from callscope.dashboard.charts import satisfaction_curve
from callscope.dashboard.page import PAGE_SIZE, address, chosen_in_address, opened_page
from callscope.dashboard.search import highlighted
from callscope.dashboard.selection import Selection
from callscope.dashboard.site import current_site
from callscope.dashboard.transcript import marked_turns
from callscope.reports.spreadsheet import as_csv
from callscope.results import Result, Verdict
from callscope.stores.local.store import LocalStore

pages = Blueprint("calls", __name__)

_EXPORTED = """call_id day started_at queue agent topic direction handle_seconds predicted surveyed went_wrong_at
quality auto_failed needs_review reviewed is_repeat purpose""".split()
_OVERRIDES: dict[str, Verdict | None] = {
    "pass": "pass",
    "fail": "fail",
    "not_applicable": "not_applicable",
    "undo": None,
}


@pages.get("/calls")
def listing() -> str:
    with opened_page(Selection) as page:
        chosen = page.chosen
        calls = page.rows(f"SELECT * FROM call_facts ORDER BY {chosen.order_by}", PAGE_SIZE, chosen.page)
        found = current_site().reports.index.snippets(chosen.q, [row["call_id"] for row in calls]) if chosen.q else {}
        snippets = {call_id: highlighted(text) for call_id, text in found.items()}
        totals = page.row("SELECT count(*) AS calls FROM call_facts")
        return page.render("calls.html", totals=totals, calls=calls, snippets=snippets)


@pages.get("/calls.csv")
def export() -> Response:
    query = f"SELECT {', '.join(_EXPORTED)} FROM call_facts ORDER BY {chosen_in_address(Selection).order_by}"

    def parts() -> Iterator[str]:
        with opened_page(Selection) as page:
            headings = [name.replace("started_at", "started_at_utc") for name in _EXPORTED]
            yield from as_csv(headings, (row.values() for row in page.each(query)))

    name = "invented-calls.csv" if current_site().reports.is_invented else "calls.csv"
    saved = {"Content-Disposition": f"attachment; filename={name}"}
    return Response(stream_with_context(parts()), mimetype="text/csv", headers=saved)


@pages.get("/call")
def call() -> str:
    result = _named_call()
    curve = satisfaction_curve(result.satisfaction) if result.satisfaction and result.satisfaction.turns else None
    return render_template("call.html", call=result, turns=marked_turns(result), curve=curve)


@pages.post("/call")
def override() -> Redirect:
    result, item, choice = _named_call(), request.form.get("item"), request.form.get("verdict")
    items = [one.id for one in result.quality.items] if result.quality else []
    if item not in items or choice not in _OVERRIDES:
        abort(
            400, "The call's scorecard has no such item or verdict. It may have been scored again; go back and reload."
        )
    current_site().override(result.id, item, _OVERRIDES[choice])
    return redirect(address("/call", id=result.id) + "#scorecard", 303)


def _named_call() -> Result:
    with LocalStore(current_site().reports.folder) as store:
        held = store.get_call(request.args.get("id", ""))
    return held.result if held else abort(404, "No call has this id. It may have been erased.")
