"""Each fault is a context. `owe` creates work that only the site's own recovery will finish."""

import asyncio
import logging
import threading
import time
from contextlib import contextmanager

from aiosmtpd.controller import Controller
from celery import current_app
from django.db import connection, transaction

from matching import rankings
from matching.models import Ranking
from operations import readings

logging.getLogger("mail.log").setLevel(logging.WARNING)


class MailServer:
    def __init__(self, port):
        self.port, self.received = port, set()
        self.stalling, self.stalled = False, threading.Event()

    def start(self):
        self.controller = Controller(self, "127.0.0.1", self.port)
        self.controller.start()

    def stop(self):
        self.controller.stop()

    async def handle_DATA(self, server, session, envelope):
        if self.stalling:
            self.stalled.set()
            await asyncio.sleep(60)
            return "451 Too late"
        self.received.update(envelope.rcpt_tos)
        return "250 OK"


@contextmanager
def mail_server_down(drill):
    drill.mail.stop()
    drill.owe()
    yield
    drill.mail.start()


@contextmanager
def mail_worker_killed_mid_task(drill):
    worker = drill.site.processes["default"]
    drill.mail.stalling = True
    drill.owe()
    assert drill.mail.stalled.wait(30), "The worker never began to send the mail."
    worker.kill()
    drill.mail.stalling = False
    yield
    worker.start()


@contextmanager
def matching_workers_killed_mid_task(drill):
    workers = [each for name, each in drill.site.processes.items() if name.startswith("matching")]
    absentee = drill.owe()
    # A lock on an owed ranking holds a worker inside the task that makes it.
    owed = Ranking.objects.exclude(owed_since=None).filter(pk=absentee.profile.pk)
    with transaction.atomic(), connection.cursor() as cursor:
        while not owed.select_for_update().first():
            absentee.answer()
        current_app.send_task(rankings.TASK, [absentee.profile.pk])
        deadline = time.monotonic() + 30
        waiting = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY(pg_blocking_pids(pid))"
        while not cursor.execute(waiting).rowcount:
            assert time.monotonic() < deadline, "No worker began the ranking."
            time.sleep(0.02)
        for worker in workers:
            worker.kill()
    yield
    for worker in workers:
        worker.start()


@contextmanager
def redis_killed(drill):
    drill.site.processes["redis"].kill()
    drill.owe()
    yield
    drill.site.processes["redis"].start()


@contextmanager
def redis_frozen(drill):
    drill.site.processes["redis"].freeze()
    drill.owe()
    yield
    drill.site.processes["redis"].thaw()


@contextmanager
def redis_flushed(drill):
    # The workers are held still, so that there are tasks in the queues to lose.
    workers = [
        p for name, p in drill.site.processes.items() if name.startswith(("matching", "default"))
    ]
    for worker in workers:
        worker.freeze()
    drill.owe()
    yield
    readings.broker().flushall()
    for worker in workers:
        worker.thaw()


@contextmanager
def postgres_restarted(drill):
    drill.owe()
    with drill.record.excusing_failures():
        drill.site.processes["postgres"].stop()
        yield
        drill.site.processes["postgres"].start()
    connection.close()


FAULTS = [
    mail_server_down,
    mail_worker_killed_mid_task,
    matching_workers_killed_mid_task,
    redis_killed,
    redis_frozen,
    redis_flushed,
    postgres_restarted,
]
