import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _

from accounts.fields import whole_number
from accounts.refusals import refusal_response
from operations import health, metrics
from operations.logs import route_of

logger = logging.getLogger("requests")

Handler = Callable[[HttpRequest], HttpResponse]
PROBES = {"/healthz": health.healthz, "/readyz": health.readyz, "/metrics": metrics.serve}
METHODS = {"GET", "HEAD", "POST"}


def answer_probes(get_response: Handler) -> Handler:
    """First of all, because a probe calls the machine's own address, and without HTTPS."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path_info not in PROBES:
            return get_response(request)
        response = PROBES[request.path_info](request)
        add_never_cache_headers(response)
        return response

    return middleware


def log_requests(get_response: Handler) -> Handler:
    """Which kind of page, and neither who asked nor whose page it was."""

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = get_response(request)
        facts = {
            "method": request.method if request.method in METHODS else "OTHER",
            "route": route_of(request),
            "status": response.status_code,
            "milliseconds": round(1000 * (time.monotonic() - started)),
        }
        logger.info("%s %s %d in %d ms", *facts.values(), extra=facts)
        return response

    return middleware


def limit_size(get_response: Handler) -> Handler:
    """Django would write an upload of any size to disk, even from someone not signed in."""

    def middleware(request: HttpRequest) -> HttpResponse:
        length = whole_number(request.META.get("CONTENT_LENGTH") or "0")
        if length is not None and length <= settings.MOST_REQUEST_BYTES:
            return get_response(request)
        reason = _("That is too large to send. The most we can take at once is %d MB.") % (
            settings.MOST_REQUEST_BYTES // 2**20
        )
        return refusal_response(request, reason, 413)

    return middleware
