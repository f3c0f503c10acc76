"""`python -m config.local.throwaway MODULE [ARGUMENT ...]` runs a module on throwaway servers."""

import os
import runpy
import sys

from config.local.errors import LaunchError
from config.local.signals import interrupt_once
from config.local.site import throwaway_site


def main() -> None:
    del sys.argv[0]
    interrupt_once()
    try:
        with throwaway_site() as site:
            os.environ.clear()
            os.environ.update(site.env)
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    except LaunchError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
