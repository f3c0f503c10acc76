import inspect

from config.celery import app


def test_beat_runs_every_task_that_takes_no_id(settings):
    app.loader.import_default_modules()
    sweeps = {
        name
        for name, task in app.tasks.items()
        if name.split(".")[0] in settings.INSTALLED_APPS
        and not inspect.signature(task.run).parameters
    }
    assert sweeps - set(settings.CELERY_BEAT_SCHEDULE) == set()
