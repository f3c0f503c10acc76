from django.http import HttpRequest, HttpResponse
from django.shortcuts import render


def refusal_response(request: HttpRequest, reason: str, status: int) -> HttpResponse:
    """A page with the reason or, for a script, the plain text that it shows as a notice."""
    if request.headers.get("HX-Request") == "true":  # This may run before htmx's middleware.
        return HttpResponse(reason, "text/plain; charset=utf-8", status)
    return render(request, "refused.html", {"reason": reason}, status=status)
