"""The home: the folder that holds one local site's databases, photos, secrets and logs."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]


def home_path() -> Path:
    """Return $OVERLAP_HOME, else `var` in the checkout, else (once installed) `./var`."""
    if chosen := os.environ.get("OVERLAP_HOME"):
        return Path(chosen).expanduser().resolve()
    in_checkout = (SOURCE / "pyproject.toml").exists()
    return (SOURCE if in_checkout else Path.cwd()) / "var"
