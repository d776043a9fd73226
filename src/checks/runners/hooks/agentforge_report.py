"""Writes what a Python runner reports, one JSON line each, to a file of this process's own."""
import json
import os
import time


class Report:
    def __init__(self, runner):
        # A runner that a test starts is part of that test, and its results are not the project's.
        folder = os.environ.pop("AGENTFORGE_REPORTS", None)
        name = "%d-%d.jsonl" % (time.time() * 1000, os.getpid())
        # Opened now, since tests replace `open` and the file system.
        self.file = folder and open(os.path.join(folder, name), "a", buffering=1)
        self.runner = runner
        self.write(mark="begin")

    def write(self, **entry):
        if self.file:
            self.file.write(json.dumps(dict(entry, runner=self.runner)) + "\n")

    def test(self, file, name, status, output=""):
        self.write(file=file, name=name, status=status, output=output[-8000:])

    def end(self):
        self.write(mark="end")
        if self.file:
            self.file.close()
        self.file = None
