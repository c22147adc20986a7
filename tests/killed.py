"""Runs a command and kills it at a chosen moment: killed.py MOMENT FOLDER COMMAND [ARGUMENT]...

A MOMENT is `writing`, partway through the first large write; `os.rename`, just before it; or N, before the Nth thing
that is done to a file in FOLDER.
"""

import os
import resource
import signal
import sys
from itertools import count

from vaglio_tools.__main__ import main

moment, folder = sys.argv.pop(1), sys.argv.pop(1)
numbers = count(1)


def watch(event, arguments):
    if not (arguments and isinstance(arguments[0], str | os.PathLike) and os.fspath(arguments[0]).startswith(folder)):
        return
    if moment in (event, str(next(numbers))):
        os.kill(os.getpid(), signal.SIGKILL)
    if moment == "writing" and event == "shutil.copymode":
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


sys.addaudithook(watch)
main()
