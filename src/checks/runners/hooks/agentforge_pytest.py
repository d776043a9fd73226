"""A pytest plugin that reports each test."""
import os

from agentforge_report import Report


class Recorder:
    def __init__(self, root):
        self.root = root
        self.report = Report("pytest")
        self.phases = {}

    def record(self, nodeid, status, output):
        file, _, name = nodeid.partition("::")
        self.report.test(os.path.join(self.root, file), name.replace("::", " > "), status, output)

    def pytest_collectreport(self, report):
        if report.failed:
            self.record(report.nodeid, "failed", report.longreprtext)

    def pytest_runtest_logreport(self, report):
        self.phases.setdefault(report.nodeid, []).append(report)
        if report.when != "teardown":
            return
        phases = self.phases.pop(report.nodeid)
        failures = [phase.longreprtext for phase in phases if phase.failed]
        passed = any(phase.when == "call" and phase.passed for phase in phases)
        self.record(report.nodeid, "failed" if failures else "passed" if passed else "skipped", "\n".join(failures))

    def pytest_sessionfinish(self):
        for nodeid, phases in self.phases.items():
            self.record(nodeid, "failed", "\n".join(phase.longreprtext for phase in phases) or "It never finished.")
        self.report.end()


def pytest_sessionstart(session):
    # A pytest that a test starts may not find this plugin.
    plugins = os.environ.get("PYTEST_PLUGINS", "").split(",")
    os.environ["PYTEST_PLUGINS"] = ",".join(name for name in plugins if name != __name__)
    config = session.config
    config.pluginmanager.register(Recorder(str(getattr(config, "rootpath", None) or config.rootdir)))
