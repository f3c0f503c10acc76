import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from benchmarks import engine
from config.local.errors import LaunchError

# Each takes the number of members, a seed and a function to show progress, and returns a Report.
SUITES = {"engine": engine.run}
FEWEST_MEMBERS = 100


class Command(BaseCommand):
    help = "Measure speed with generated members, on a throwaway database."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("suite", choices=SUITES)
        parser.add_argument("--members", type=int, default=100_000)
        parser.add_argument("--seed", type=int, default=1)
        parser.add_argument("--json", action="store_true", help="Print the figures as JSON.")

    def handle(self, *, suite: str, members: int, seed: int, **options: Any) -> None:
        if members < FEWEST_MEMBERS:
            raise CommandError(f"--members must be at least {FEWEST_MEMBERS}.")
        if seed < 0:
            raise CommandError("--seed must not be negative.")
        try:
            report = SUITES[suite](members, seed, lambda step: self.stderr.write(step, str))
        except (LaunchError, engine.Disagreement) as error:
            raise CommandError(error) from error
        self.stdout.write(
            json.dumps(report.as_dict(), indent=2) if options["json"] else report.as_text()
        )
