"""The engine's part of a worker's start: import it, read every sheet, and rank once."""

import os
import subprocess
import sys

import psycopg

from benchmarks.crowd import TODAY, Row
from config.local.home import SOURCE
from matching.index import Index
from matching.query import Query


def load_sheets(connection: psycopg.Connection, rows: list[Row]) -> None:
    connection.execute("CREATE TABLE sheet (id int PRIMARY KEY, traits bytea, answers bytea)")
    with connection.cursor().copy("COPY sheet FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["int4", "bytea", "bytea"])
        for row in rows:
            copy.write_row(row)
    connection.execute("VACUUM (FREEZE, ANALYZE) sheet")


def start_process(url: str) -> None:
    env = {**os.environ, "DATABASE_URL": url}
    subprocess.run([sys.executable, "-m", __name__], cwd=SOURCE, env=env, check=True)


def main() -> None:
    index = Index()
    with psycopg.connect(os.environ["DATABASE_URL"]) as connection:
        with connection.cursor("sheets", binary=True) as cursor:
            cursor.itersize = 5000
            index.update(cursor.execute("SELECT id, traits, answers FROM sheet"))
        (viewer,) = connection.execute("SELECT traits, answers FROM sheet LIMIT 1")
    index.rank(viewer[0], viewer[1], Query(), TODAY)
    os._exit(0)  # A worker would now be ready. Taking Python apart is no part of its start.


if __name__ == "__main__":
    main()
