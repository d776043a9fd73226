"""Loaded into every Python process of a check. It does nothing until unittest's runner is imported."""
import os
import sys
from importlib.machinery import PathFinder

HERE = os.path.dirname(__file__)


class RunnerFinder:
    def find_spec(self, name, path, target=None):
        spec = PathFinder.find_spec(name, path) if name == "unittest.runner" else None
        if spec:
            import agentforge_unittest

            execute = spec.loader.exec_module

            def execute_and_follow(module):
                execute(module)
                agentforge_unittest.follow(module.TextTestRunner)

            spec.loader.exec_module = execute_and_follow
        return spec


if "AGENTFORGE_REPORTS" in os.environ:
    sys.meta_path.insert(0, RunnerFinder())

# This file hides the installation's own of the same name, which has to run all the same.
hidden = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if folder != HERE])
if hidden and hidden.loader:
    from importlib.util import module_from_spec

    hidden.loader.exec_module(module_from_spec(hidden))
