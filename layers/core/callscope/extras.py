"""Optional dependencies, and the command that installs them."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable
from importlib.metadata import requires
from importlib.util import find_spec

from callscope.errors import CallscopeError


def need_extra(extra: str, modules: Iterable[str], purpose: str) -> None:
    if not all(map(find_spec, modules)):
        raise CallscopeError(f"{purpose} needs the {extra} extra; install it with:\n  {install_command(extra)}")


def install_command(extra: str) -> str:
    """It names the extra's own packages, since the checkout or wheel that Callscope came from may be gone."""
    declared = (requirement.partition(";") for requirement in requires("callscope") or ())
    packages = [package.strip() for package, _, marker in declared if f'"{extra}"' in marker.replace("'", '"')]
    # An environment made by uv has no pip.
    has_pip = find_spec("pip")
    installer = [sys.executable, "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "-p", sys.executable]
    quoted = subprocess.list2cmdline(installer) if os.name == "nt" else shlex.join(installer)
    return " ".join([quoted, *(f'"{package}"' for package in packages)])
