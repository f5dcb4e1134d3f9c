"""What `cdk` runs."""

import sys
from pathlib import Path

from aws_cdk import App, Validations
from cdk_nag import AwsSolutionsChecks

from callscope.errors import CallscopeError
from callscope_infra.config import Config
from callscope_infra.layer import build_assets
from callscope_infra.stack import CoreStack


def main() -> None:
    app = App()
    try:
        config = Config.from_context(app.node)
        CoreStack(app, config=config, assets=build_assets(Path.cwd(), config.analysis.model))
    except CallscopeError as error:
        sys.exit(f"Error: {error}")
    Validations.of(app).add_plugins(AwsSolutionsChecks(app))
    app.synth()


if __name__ == "__main__":
    main()
