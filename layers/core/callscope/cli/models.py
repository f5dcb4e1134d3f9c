"""`callscope models`."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from callscope.cli.shell import Deployed, Json, Stack, make_app, reporting_errors

app = make_app("Choose which version of the models is in use.")


@app.command("list")
@reporting_errors
def list_versions(context: typer.Context, as_json: Json = False, stack: Stack = None) -> None:
    """List the versions, the newest first."""
    from callscope.cli.stores import open_store
    from callscope.cli.terminal import print_table
    from callscope.customisation import DEFAULT_MODEL
    from callscope.stores.store import customisation_of

    with open_store(context.obj, stack) as store:
        held = customisation_of(store)
    rows = [one.model_dump(mode="json") for one in sorted(held.model_versions, key=lambda one: one.added_at)[::-1]]
    rows.append({"id": DEFAULT_MODEL, "added_at": None, "heads": [], "note": "as installed or deployed"})
    rows = [row | {"in_use": row["id"] == (held.promoted or DEFAULT_MODEL)} for row in rows]
    if as_json:
        typer.echo("\n".join(map(json.dumps, rows)))
        return
    print_table(
        ("Version", "In use", "Added", "Replaces", "Note"),
        [
            (row["id"], "yes" * row["in_use"], (row["added_at"] or "")[:10], ", ".join(row["heads"]), row["note"])
            for row in rows
        ],
    )


@app.command()
@reporting_errors
def promote(
    context: typer.Context,
    model: Annotated[str, typer.Argument(metavar="DIR|VERSION", help="A folder from callscope-train, or a version.")],
    note: Annotated[str | None, typer.Option(help="Kept with a new version. Default: the folder's name.")] = None,
    stack: Stack = None,
) -> None:
    """Check a model and put it in use."""
    from callscope.cli.stores import open_store
    from callscope.feedback import model_versions
    from callscope.stores.store import promoted_model

    with open_store(context.obj, stack, create=(folder := Path(model)).is_dir()) as store:
        if folder.is_dir():
            model = model_versions.add_version(store, folder, promoted_model(store), note or folder.resolve().name).id
        model_versions.promote(store, model)
    _announce(model)


@app.command()
@reporting_errors
def rollback(context: typer.Context, stack: Stack = None) -> None:
    """Undo the last promotion."""
    from callscope.cli.stores import open_store
    from callscope.feedback.model_versions import roll_back

    with open_store(context.obj, stack) as store:
        _announce(roll_back(store))


@app.command()
@reporting_errors
def retrain(
    model: Annotated[
        Literal["satisfaction", "quality"], typer.Argument(help="Which model to train: satisfaction or quality.")
    ],
    stack: Deployed = "Callscope",
) -> None:
    """Start a stack's workflow, which trains on SageMaker and promotes the model if it is better."""
    from callscope.cli.stores import reaching

    with reaching(stack):
        import boto3

        from callscope.stores.cloud.dynamodb import stack_outputs

        (workflow,) = stack_outputs(stack, "RetrainingWorkflow")
        started = boto3.client("stepfunctions").start_execution(
            stateMachineArn=workflow, input=json.dumps({"model": model})
        )
    typer.echo(f"Started {started['executionArn']}\nThe outcome goes to the alerts topic.")


def _announce(version: str) -> None:
    typer.echo(f"Version {version} is in use for new calls. `callscope rescore` applies it to the stored ones.")
