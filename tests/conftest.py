import gc
import os
import shutil
import sys

import pytest
from courses import CourseFolder, run
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    # The imports stay to the end, so each collection of garbage would go through them in vain.
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session")
def new_course(tmp_path_factory):
    """A function that gives a fresh copy of what `nlplab init` makes."""
    own = tmp_path_factory.getbasetemp()
    parent = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own  # the workers share one
    with FileLock(parent / "course.lock"):
        if not (parent / "course" / "gradebook.db").exists():
            run(parent, "nlplab", "init", "course", env={"PATH": os.defpath})  # as if not activated
            if sys.platform != "linux":
                CourseFolder(parent / "course").configure("c.NlpLab.confined = False")

    def copy():
        root = tmp_path_factory.mktemp("copy") / "nlp course"
        return CourseFolder(shutil.copytree(parent / "course", root))

    return copy


@pytest.fixture
def course(new_course):
    return new_course()
