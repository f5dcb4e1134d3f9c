"""`callscope reports`."""

import typer

from callscope.cli.shell import Deployed, make_app, reporting_errors

app = make_app("Look after a stack's report files, which Athena and QuickSight read.")


@app.command()
@reporting_errors
def rebuild(stack: Deployed = "Callscope") -> None:
    """Make the report files again from DynamoDB."""
    from callscope.cli.stores import reaching
    from callscope.wording import counted

    with reaching(stack):
        from callscope.reports.rebuild import rebuild_stack

        calls = rebuild_stack(stack)
    typer.echo(f"Sent {counted(calls, 'call')} through the feed. The export writes them in its next runs.")
