import subprocess
import sys

from django.conf import settings


def test_nothing_is_lost_when_each_part_of_the_site_fails_in_turn():
    drill = [sys.executable, "-m", "tests.drill", "--short"]
    done = subprocess.run(drill, cwd=settings.BASE_DIR, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith("Everything held.\n")
