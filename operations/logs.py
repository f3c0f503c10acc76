"""Production logs: one JSON object a line, holding ids and nothing that a visitor sent."""

import logging
from traceback import walk_tb
from typing import Any

from pythonjsonlogger.json import JsonFormatter

FIELDS = ("method", "route", "status", "milliseconds")
# gunicorn goes on to quote the visitor's address or request line.
CUT_AFTER = ("Invalid request", "Error handling request")


class Formatter(JsonFormatter):
    """Libraries quote paths, addresses and rows in their messages, so those are written afresh."""

    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": self.formatTime(record, "%Y-%m-%dT%H:%M:%S%z"),
            "level": record.levelname,
            "logger": record.name,
            "message": self.message_of(record),
            **{name: getattr(record, name) for name in FIELDS if hasattr(record, name)},
        }
        if record.exc_info and (error := record.exc_info[1]):
            line["errors"] = describe(error)
        return self.serialize_log_record(line)

    @staticmethod
    def message_of(record: logging.LogRecord) -> str:
        if request := getattr(record, "request", None):
            return f"{getattr(record, 'status_code', 'Error')} at {route_of(request)}"
        if record.name.startswith("django.security"):
            return "A request was refused"
        if record.name == "celery.app.trace" and (task := getattr(record, "data", None)):
            ending = f"took {task['runtime']:.3f} s" if "runtime" in task else "failed"
            return f"Task {task['name']}{task.get('args', '')} {ending}"
        for start in CUT_AFTER:
            if str(record.msg).startswith(start):
                return start
        if isinstance(record.args, tuple) and record.args:
            return str(record.msg) % tuple(
                type(each).__name__ if isinstance(each, BaseException) else each
                for each in record.args
            )
        return record.getMessage()


def route_of(request: Any) -> str:
    """The URL's pattern, because its path can hold a reset key or an invitation."""
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "no route"


def describe(error: BaseException | None) -> list[dict[str, Any]]:
    """An error and its causes without their messages, where PostgreSQL quotes whole rows."""
    chain: dict[int, dict[str, Any]] = {}
    while error is not None and id(error) not in chain:
        diagnosis = getattr(error, "diag", None)
        facts = {
            "type": f"{type(error).__module__}.{type(error).__qualname__}",
            "errno": getattr(error, "errno", None),
            "sqlstate": getattr(error, "sqlstate", None),
            "constraint": getattr(diagnosis, "constraint_name", None),
            "stack": [
                f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
                for frame, line in walk_tb(error.__traceback__)
            ],
        }
        chain[id(error)] = {name: fact for name, fact in facts.items() if fact}
        error = error.__cause__ or error.__context__
    return list(chain.values())
