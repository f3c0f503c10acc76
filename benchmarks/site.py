"""Every page and action, timed through HTTP, Celery and PostgreSQL on a throwaway site.

A time is the median over several members and rounds. Members have about 150 answers and are open
to everyone. Everyone else keeps their preferences, so about a quarter are eligible.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from statistics import median
from typing import Any

from accounts.choices import Gender
from benchmarks import baselines, journeys
from benchmarks.casting import Actor, Cast
from benchmarks.report import Report
from benchmarks.stage import UPDATING, Stage, open_stage, wait_until
from benchmarks.timing import elapsed_ms, median_ms
from benchmarks.visitor import Request, Unexpected, Visitor, url
from config.local.mail import Mailbox

ACTORS = 5
ROUNDS = 5  # After one to warm the caches.
EMPTY = Request(url("empty"))
DETAILS = {"keywords": "walk", "looking_for": "long_term", "smoking": "never", "shortest": 160}
BUILT = "SELECT built FROM matching_ranking WHERE profile_id = %s AND owed_since IS NULL"


class Session:
    """One size of site, and the times taken on it."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.cast: Cast = stage.cast(actors=ACTORS, admirers=20, messages=40)
        self.times: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))

    def measure(self) -> dict[str, Any]:
        for turn in range(1 + ROUNDS):
            for actor in self.cast["actors"]:
                with self.visit(actor["cookies"]) as visitor:
                    self.browse(visitor, actor, turn)
                    self.rerank(visitor, actor, turn)
            with self.visit(self.cast["admin_cookies"]) as visitor:
                visitor.send(Request(url("admin:index")))
                for name, path in self.cast["admin_pages"].items():
                    self.time("admin_ms", name, visitor, Request(path))
            with self.visit({}) as visitor:
                self.sign_up(visitor, f"new-{self.stage.members}-{turn}@example.test")
            if turn == 0:
                self.times.clear()
        return {
            group: {name: median(taken) for name, taken in times.items()}
            for group, times in self.times.items()
        }

    def visit(self, cookies: dict[str, str]) -> closing[Visitor]:
        return closing(Visitor(self.stage.site.port, cookies))

    def time(self, group: str, name: str, visitor: Visitor, request: Request) -> None:
        self.times[group][name].append(elapsed_ms(visitor.send, request))

    def browse(self, visitor: Visitor, actor: Actor, turn: int) -> None:
        """The empty view is timed between the others, so that a busy moment slows them alike."""
        stranger = self.cast["strangers"][turn]
        until_fresh(visitor, journeys.LIST)
        for group, requests in [
            ("pages_ms", journeys.pages(actor, stranger)),
            ("actions_ms", journeys.actions(actor, stranger, turn)),
        ]:
            for name, request in requests.items():
                self.time("baselines_ms", "empty view", visitor, EMPTY)
                self.time(group, name, visitor, request)

    def rerank(self, visitor: Visitor, actor: Actor, turn: int) -> None:
        """Changes that need a new ranking, each timed until the list shows it."""

        def time(name: str, *requests: Request) -> None:
            until_fresh(visitor, journeys.LIST)
            before = self.stage.value(BUILT, actor["id"])
            self.times["ranking_ms"][name].append(elapsed_ms(until_fresh, visitor, *requests))
            if self.stage.value(BUILT, actor["id"]) <= before:
                raise Unexpected(f"No new ranking was made for {name!r}.")

        time("answer to new order", journeys.answer(actor, 0, turn), journeys.LIST)
        time("details and keywords", journeys.search(**DETAILS))
        time("no filter", journeys.search())
        for request in journeys.answer_filters(actor):
            visitor.send(request)
        time("ten answer filters", journeys.search())
        until_fresh(visitor, Request(url("adjust_search"), {"clear": ""}, "results"))

    def sign_up(self, visitor: Visitor, email: str) -> None:
        mailbox, codes = Mailbox(self.stage.site.home / "mail"), []

        def code_arrives() -> bool:
            for mail in mailbox.new_mail():
                if email in mail:
                    codes.extend(re.findall(r"^[A-Z0-9-]{6,}$", mail, re.MULTILINE))
            return bool(codes)

        def post(step: str, path: str, to: str, **fields: object) -> None:
            self.time("sign_up_ms", step, visitor, Request(path, fields, status=302, shows=to))

        confirm = url("account_email_verification_sent")
        self.time("sign_up_ms", "landing page", visitor, Request(url("home")))
        account = {"email": email, "password1": "a benchmark’s password"}
        post("account, with hashing", url("account_signup"), confirm, **account)
        wait_until(code_arrives, "a sign-up code")
        post("code", confirm, url("home"), code=codes[0])
        about = {"name": "New", "birth_date": "1990-01-01", "gender": Gender.WOMAN.value}
        wishes = {"seeks": Gender.values, "age_min": 18, "age_max": 99, "town": "Munich, Germany"}
        post("welcome", url("welcome"), url("questions"), consent="on", **about, **wishes)

    def self_join_ms(self) -> float:
        """The engine benchmark's baseline, over these members' public answers."""
        sheets = "SELECT id, traits, answers FROM matching_sheet"
        rows = self.stage.database.execute(sheets, binary=True).fetchall()
        with baselines.database() as connection:
            baselines.load_answers(connection, rows)
            ids = [actor["id"] for actor in self.cast["actors"]]
            return median_ms(partial(baselines.self_join, connection), ids)


def until_fresh(visitor: Visitor, *requests: Request) -> None:
    """The last request shows the list. While that says it is updating, ask for it again."""
    for request in requests:
        page = visitor.send(request)
    if UPDATING in page:
        wait_until(lambda: UPDATING not in visitor.send(journeys.LIST_FRAGMENT), "a ranking")


def worker_start_ms(stage: Stage) -> float:
    """From a new process, through Django, Celery and Numba's cache, to a loaded index."""
    worker = stage.site.processes["matching"]
    taken_ms = elapsed_ms(worker.start)
    worker.stop()
    return taken_ms


def run(sizes: Sequence[int], seed: int, progress: Callable[[str], None]) -> Report:
    """One site grows through the sizes. The targets are for the largest."""
    measured = {}
    with open_stage() as stage:
        for size in sorted(set(sizes)):
            progress(f"Seeding up to {size:,} members")
            seeding = {"members": size - stage.members, "seconds": stage.grow(size, seed)}
            progress("Timing pages")
            stage.site.start_application()
            session = Session(stage)
            figures = session.measure()
            # Stopped, they neither disturb the baseline nor have a bulk load to catch up on.
            for name in ("web", "beat", "default", "matching"):
                stage.site.processes[name].stop()
            figures["ranking_ms"]["worker start"] = median(worker_start_ms(stage) for _ in range(3))
            progress("Timing the SQL self-join")
            figures["baselines_ms"]["self-join"] = session.self_join_ms()
            measured[size] = {"seeding": seeding, **figures}
    report = Report({"seed": seed, **{f"{size}_members": each for size, each in measured.items()}})
    hold_largest(report, measured[max(measured)])
    if len(measured) > 1:
        # Far from 1, the machine itself changed speed between the sizes.
        first, *_, last = (each["baselines_ms"]["empty view"] for each in measured.values())
        report.figures["empty_view_growth"] = last / first
        hold_growth(report, measured)
    return report


def hold_largest(report: Report, figures: dict[str, Any]) -> None:
    ranking, baselines_ms = figures["ranking_ms"], figures["baselines_ms"]
    empty, join = baselines_ms["empty view"], baselines_ms["self-join"]
    answered, searched = ranking["answer to new order"], ranking["details and keywords"]
    filtered = ranking["ten answer filters"] / ranking["no filter"]
    report.hold("SQL self-join / answer to new order", join / answered, must=15, goal=40)
    report.hold("SQL self-join / details and keywords", join / searched, must=10, goal=20)
    report.hold("Ten answer filters / no filter", filtered, must=2, goal=1.5)
    report.hold("Worker start / SQL self-join", ranking["worker start"] / join, must=3, goal=1)
    for kind in ("page", "action"):
        for name, taken in sorted(figures[f"{kind}s_ms"].items(), key=lambda item: -item[1]):
            report.hold(f"{kind.title()} / empty view: {name}", taken / empty, must=10, goal=6)


def hold_growth(report: Report, measured: dict[int, dict[str, Any]]) -> None:
    small, large = min(measured), max(measured)
    for group in ("pages_ms", "actions_ms", "admin_ms", "sign_up_ms"):
        before, after = measured[small][group], measured[large][group]
        for name in (name for name in before if name in after):
            what = f"{large:,} / {small:,}, {group.removesuffix('_ms')}: {name}"
            report.hold(what, after[name] / before[name], must=1.5, goal=1.1)
