"""The command lines of the long-running processes, the same in production and locally.

Further arguments go to gunicorn or Celery, and win over those given here.
"""

import os
import sys
from typing import NoReturn

from config.local.home import SOURCE, home_path

QUEUES = ("matching", "default")


def web(arguments: list[str]) -> NoReturn:
    """Serve pages on 127.0.0.1:8000, or on every address at $PORT if that is set."""
    workers = os.environ.get("WEB_CONCURRENCY", "2")
    _become(
        *("gunicorn", "config.wsgi", "--workers", workers, "--threads", "4"),
        *("--preload", "--no-control-socket", *arguments),
    )


def worker(arguments: list[str]) -> NoReturn:
    """Work on one queue, in one thread: a matching worker's index has no locks."""
    if not arguments or arguments[0] not in QUEUES:
        sys.exit(f"Name the worker's queue: {' or '.join(QUEUES)}.")
    queue, *rest = arguments
    _become(
        *("celery", "--quiet", "--app", "config", "worker", "--pool", "solo", "--queues", queue),
        *("--hostname", f"{queue}-{os.getpid()}@%h", "--loglevel", "INFO"),
        *("--without-mingle", "--without-gossip", *rest),
    )


def beat(arguments: list[str]) -> NoReturn:
    """Queue the periodic tasks. A site runs exactly one of these."""
    home_path().mkdir(parents=True, exist_ok=True)
    schedule = str(home_path() / "beat-schedule")
    _become(
        *(
            "celery",
            "--quiet",
            "--app",
            "config",
            "beat",
            "--schedule",
            schedule,
            "--loglevel",
            "INFO",
        ),
        *arguments,
    )


def _become(module: str, *arguments: str) -> NoReturn:
    # Both programs import the site from the working folder, so the home is fixed before leaving.
    os.environ["OVERLAP_HOME"] = str(home_path())
    os.chdir(SOURCE)
    os.execv(sys.executable, [sys.executable, "-m", module, *arguments])
