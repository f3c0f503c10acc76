from typing import Any

from django.core.management import BaseCommand

from questions import exporting
from questions.models import Question


class Command(BaseCommand):
    help = "Write every question to standard output, as CSV that import_questions reads."

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(exporting.as_csv(Question.objects.all()))
