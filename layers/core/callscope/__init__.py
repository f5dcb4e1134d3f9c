"""Open call analytics: `analyze` a call or `analyze_file` a transcript."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from callscope.api import analyze, analyze_file
    from callscope.calls import Call, Turn
    from callscope.errors import CallscopeError, InputError, NothingToAnalyzeError
    from callscope.pipeline import Pipeline
    from callscope.results import NotAnalyzed, Result
    from callscope.settings import Settings
    from callscope.stores.local.store import LocalStore
    from callscope.stores.store import customisation_of

__all__ = [
    "Call",
    "CallscopeError",
    "InputError",
    "LocalStore",
    "NotAnalyzed",
    "NothingToAnalyzeError",
    "Pipeline",
    "Result",
    "Settings",
    "Turn",
    "analyze",
    "analyze_file",
    "customisation_of",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command line starts without the model runtime."""
    if name in __all__:
        for module in (
            "errors",
            "calls",
            "results",
            "settings",
            "stores.store",
            "stores.local.store",
            "pipeline",
            "api",
        ):
            if found := getattr(import_module(f"callscope.{module}"), name, None):
                return found
    raise AttributeError(f"module 'callscope' has no attribute {name!r}")
