from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from operations import diagnosis


class Command(BaseCommand):
    help = "Test the database, broker, queues, beat, storage and mail, and say how to fix them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--mail-to", metavar="ADDRESS", help="also send a message there")

    def handle(self, *args: Any, mail_to: str | None, **options: Any) -> None:
        passed, failed = set(), []
        for check in diagnosis.checks(mail_to):
            if unmet := [name for name in check.needs if name not in passed]:
                self.stdout.write(f"skipped {check.name}: it needs the {' and the '.join(unmet)}")
                continue
            try:
                self.stdout.write(f"ok      {check.name}: {check.run()}")
            except Exception as error:  # Each service's library has errors of its own.
                advice = " ".join(str(error).split())
                if not isinstance(error, diagnosis.Fault):
                    advice = f"{check.remedy}\n        {type(error).__name__}: {advice}"
                self.stdout.write(self.style.ERROR(f"FAILED  {check.name}: {advice}"))
                failed.append(check.name)
            else:
                passed.add(check.name)
        if failed:
            raise CommandError(f"These need fixing: {', '.join(failed)}.")
