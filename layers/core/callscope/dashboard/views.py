"""The views. Their figures are defined in `callscope.reports.views`."""

from collections import defaultdict
from datetime import UTC, datetime

from flask import Blueprint, Response, abort, render_template, request

from callscope.dashboard import charts
from callscope.dashboard.page import PAGE_SIZE, opened_page
from callscope.dashboard.periods import period_for
from callscope.dashboard.selection import Filters, Paged
from callscope.dashboard.site import current_site
from callscope.dashboard.warehouse import Record
from callscope.flows import Flow, flow_svg
from callscope.reports import views
from callscope.stores.local.store import LocalStore
from callscope.typed import as_key

pages = Blueprint("views", __name__)

_SHORT_LIST = 6
_MOST_FILES = 100
_MOST_LIVE = 500


@pages.get("/")
def overview() -> str:
    with opened_page(Filters) as page:
        totals = page.row(views.TOTALS)
        period = period_for(totals, request.args.get("by"))
        drawn = charts.over_time(page.rows(views.over_time(period)), period, page)
        topics = [row for row in page.rows(views.TOPICS) if row["topic_id"]]
        return page.render("overview.html", totals=totals, period=period, charts=drawn, topics=topics)


@pages.get("/live")
def live() -> str:
    calls = current_site().calls_in_progress()
    return render_template("live.html", calls=calls[:_MOST_LIVE], total=len(calls), now=datetime.now(UTC))


@pages.get("/reasons")
def reasons() -> str:
    with opened_page(Filters) as page:
        topics = page.rows(views.TOPICS)
        return page.render("reasons.html", totals=page.row(views.TOTALS), topics=topics)


@pages.get("/agents")
def agents() -> str:
    with opened_page(Paged) as page:
        everyone, start = page.rows(views.compared("agent")), (page.chosen.page - 1) * PAGE_SIZE
        groups = {"agent": everyone[start : start + PAGE_SIZE], "queue": page.rows(views.compared("queue"))}
        return page.render("agents.html", totals=page.row(views.TOTALS), groups=groups, agents=len(everyone))


@pages.get("/quality")
def quality() -> str:
    with opened_page(Paged) as page:
        by_agent: dict[str, dict[tuple[str, str], Record]] = defaultdict(dict)
        for row in page.each(views.ITEMS_BY_AGENT):
            by_agent[row["agent"]][row["scorecard"], row["item"]] = row
        start = (page.chosen.page - 1) * PAGE_SIZE
        return page.render(
            "quality.html",
            totals=page.row(views.TOTALS),
            items=page.rows(views.ITEMS),
            by_agent=list(by_agent.items())[start : start + PAGE_SIZE],
            agents=len(by_agent),
            auto_fails=page.rows(views.AUTO_FAILS, _SHORT_LIST),
            to_review=page.rows(views.REVIEW_LIST, _SHORT_LIST),
        )


@pages.get("/call-backs")
def call_backs() -> str:
    with opened_page(Paged) as page, LocalStore(current_site().reports.folder) as store:
        calls = page.rows(views.CALL_BACKS, PAGE_SIZE, page.chosen.page)
        for row in calls:
            held = store.get_call(row["call_id"])
            turns, at = held.result.turns if held else [], row["went_wrong_at"]
            row["said"] = turns[at].text if at is not None and at < len(turns) else None
        return page.render("call_backs.html", totals=page.row(views.TOTALS), calls=calls)


@pages.get("/call-flow")
def call_flow() -> str:
    shown = current_site().reports.flows
    with opened_page(Filters) as page:
        flows = {row["flow"]: row for row in page.rows(views.FLOWS) if row["flow"] in shown}
        if not (figures := flows.get(request.args.get("flow", "")) or next(iter(flows.values()), None)):
            return page.render("call_flow.html", figures=None)
        one = shown[figures["flow"]]
        destinations = _destinations(one.flow, page.rows(views.TOPICS))
        return page.render("call_flow.html", flows=flows, figures=figures, shown=one, destinations=destinations)


@pages.get("/call-flow.svg")
def diagram() -> Response:
    shown = current_site().reports.flows.get(request.args.get("flow", "")) or abort(404)
    return Response(flow_svg(shown.flow), mimetype="image/svg+xml")


@pages.get("/health")
def health() -> str:
    with opened_page(Filters) as page:
        return page.render(
            "health.html",
            totals=page.row(views.TOTALS),
            file_totals=page.row(views.FILE_TOTALS),
            files=page.rows(views.FILE_PROBLEMS, _MOST_FILES),
            most_files=_MOST_FILES,
            models=page.rows(views.MODELS, PAGE_SIZE),
        )


def _destinations(flow: Flow, topics: list[Record]) -> list[Record]:
    """The busiest, each with its share of the flow's calls and the topics that its rows name."""
    known = {key: row for row in topics if row["topic_id"] for key in (as_key(row["topic"]), row["topic_id"])}
    found: dict[str, Record] = {}
    for row, share in zip(flow.table.rows, flow.table.shares, strict=True):
        destination = found.setdefault(row.destination, {"name": row.destination, "share": 0.0, "topics": {}})
        destination["share"] += share
        destination["topics"] |= {one["topic_id"]: one for name in row.topics if (one := known.get(as_key(name)))}
    return sorted(found.values(), key=lambda one: -one["share"])[:PAGE_SIZE]
