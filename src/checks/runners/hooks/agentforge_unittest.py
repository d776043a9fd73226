"""Reports each test that unittest's text runner runs, which is also Django's."""
import sys
import traceback

from agentforge_report import Report

STATUSES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def record(report, test, status, error=None):
    output = "".join(traceback.format_exception(*error)) if isinstance(error, tuple) else ""
    if type(test).__name__ == "_FailedTest":
        return report.test(test._testMethodName.replace(".", "/") + ".py", "", status, output)
    module = type(test).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    if file and module.split(".")[0] not in ("unittest", "doctest") and test.id().startswith(module + "."):
        return report.test(file, test.id()[len(module) + 1 :].replace(".", " > ", 1), status, output)
    return report.test("", test.id(), status, output)


def listen(result, name, listener):
    method = getattr(result, name)

    def heard(*args):
        listener(*args)
        return method(*args)

    setattr(result, name, heard)


def follow(runner):
    run = runner.run

    def run_and_report(self, suite):
        report = Report("unittest")
        make_result = self._makeResult

        def make_followed_result():
            result = make_result()
            for name, status in STATUSES.items():
                listen(result, name, lambda test, error=None, status=status: record(report, test, status, error))
            listen(result, "addSubTest", lambda test, _, error: error and record(report, test, "failed", error))
            return result

        self._makeResult = make_followed_result
        result = run(self, suite)
        del self._makeResult
        report.end()
        return result

    runner.run = run_and_report
