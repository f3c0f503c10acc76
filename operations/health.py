from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

from operations import readings


def healthz(request: HttpRequest) -> HttpResponse:
    """This process answers. Restarting it would mend nothing else, so nothing else is asked."""
    return HttpResponse("ok\n", content_type="text/plain")


def readyz(request: HttpRequest) -> HttpResponse:
    """Pages work without Redis, so its loss must not take every web server out of service."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM matching_sheet LIMIT 0")  # Fails until `setup` has run.
    except Error:
        return HttpResponse("database unavailable\n", content_type="text/plain", status=503)
    said = "ok" if readings.queues() else "ok, but the broker is unavailable"
    return HttpResponse(f"{said}\n", content_type="text/plain")
