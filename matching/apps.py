from django.apps import AppConfig


class MatchingConfig(AppConfig):
    name = "matching"

    def ready(self) -> None:
        from accounts.signals import inputs_changed
        from matching.rankings import on_inputs_changed

        inputs_changed.connect(on_inputs_changed)
