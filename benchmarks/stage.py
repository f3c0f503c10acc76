"""A whole site to measure: web server, workers, Redis, and PostgreSQL that syncs to disk."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import psycopg

from benchmarks.casting import Cast
from benchmarks.timing import elapsed_ms
from benchmarks.visitor import Unexpected
from config.local.site import Site, throwaway_site

ENVIRONMENT = {
    "DJANGO_SETTINGS_MODULE": "config.local.benchmark_settings",
    "GUNICORN_CMD_ARGS": "--keep-alive 3600",  # So that no request timed pays for connecting.
}
UPDATING = "Updating your list"  # What a list says when it has given up waiting for its ranking.
PATIENCE_SECONDS = 180
OWED = """
    SELECT EXISTS (SELECT FROM matching_ranking WHERE owed_since IS NOT NULL)
        OR EXISTS (SELECT FROM accounts_photo WHERE state = 'pending')
"""


def wait_until(condition: Callable[[], Any], what: str) -> Any:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise Unexpected(f"Waited {PATIENCE_SECONDS} seconds in vain for {what}.")
        time.sleep(0.05)
    return result


class Stage:
    def __init__(self, site: Site, database: psycopg.Connection) -> None:
        self.site = site
        self.database = database
        self.members = 0

    def value(self, query: str, *arguments: object) -> Any:
        (row,) = self.database.execute(query, arguments)
        return row[0]

    def grow(self, members: int, seed: int) -> float:
        """Seed up to this many members, and return how many seconds that took."""
        options = f"--members={members - self.members}", f"--seed={seed}"
        taken_ms = elapsed_ms(self.site.manage, "seed_demo", *options)
        self.members = members
        # PostgreSQL would otherwise do both by itself while the clock runs.
        self.database.execute("VACUUM")
        self.database.execute("CHECKPOINT")
        return taken_ms / 1000

    def cast(self, **sizes: int) -> Cast:
        """Sign members in, as `casting.write_cast` does, and let the workers catch up."""
        path = self.site.home / "cast.json"
        call = f"from benchmarks.casting import write_cast; write_cast({str(path)!r}, **{sizes})"
        self.site.manage("shell", "--no-imports", "--command", call)
        wait_until(self.is_idle, "the workers to finish")
        cast: Cast = json.loads(path.read_text())
        return cast

    def is_idle(self) -> bool:
        return not self.value(OWED)


@contextmanager
def open_stage() -> Iterator[Stage]:
    with throwaway_site(env=ENVIRONMENT, fsync=True) as site:
        site.manage("setup", "--admin", "admin@example.test")
        with psycopg.connect(site.settings["DATABASE_URL"], autocommit=True) as database:
            yield Stage(site, database)
