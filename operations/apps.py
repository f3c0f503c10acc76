from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "operations"
    staff_group = (
        "Operator",
        ["view_status", "view_invitation", "add_invitation", "delete_invitation"],
    )

    def ready(self) -> None:
        # Tasks bind to the configured Celery app once it exists. Importing it here, and not in
        # config/__init__.py, keeps the launcher in config.local free of third-party imports.
        import_module("config.celery")
        import_module("operations.reporting")
