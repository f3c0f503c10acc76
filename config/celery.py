"""The Celery application."""

import os
from typing import Any

from celery import Celery, signals

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("overlap")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # For every thread of the web server, not only this one.


@signals.celeryd_init.connect
@signals.beat_init.connect
def wait_longer_for_redis(**kwargs: Any) -> None:
    """The short timeouts in the settings are for pages, where someone is waiting."""
    app.conf.broker_transport_options.update(socket_timeout=5, socket_connect_timeout=5)
