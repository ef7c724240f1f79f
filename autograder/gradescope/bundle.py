"""Write the zip: two scripts, the grader's code, and the course's handout, points and seed."""

import io
import sys
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

from autograder.course.assignment import build_job
from autograder.course.folder import Course
from autograder.errors import UserError
from autograder.files import PACKAGE
from autograder.gradescope.manifest import Manifest
from autograder.submission.handout import Handout

# Of Gradescope's 768 MB, the rest is for the grader and for the submission's files.
MAX_MEMORY_MB = 512
SCRIPTS = Path(__file__).parent / "templates"
_PACKAGES = ("exercises", "gradescope", "grading", "kernel", "rendering", "sandbox", "submission")
_CODE = [
    *("labkit/**/*.py", "solutions/__init__.py", "autograder/*.py"),
    *(f"autograder/{name}/*.py" for name in _PACKAGES),
]
# At the versions that grade here, since numpy's decides which hidden cases a seed gives.
_PINNED = ("numpy", "matplotlib", "ipython", "psutil", "tqdm", "cloudpickle", "orjson", "deflate")
_FOR_A_KERNEL = ("nbgrader", "nbconvert", "nbclient", "jupyter-client", "ipykernel")
_LINUX_ONLY = ("py-landlock>=0.1.1,<0.2", "pyseccomp>=0.1.2,<0.2")


def build_bundle(
    course: Course, lab: str, visibility: str, packages: Sequence[str]
) -> tuple[bytes, float]:
    """The zip, and the points that it awards."""
    course.require(lab)
    job = build_job(course, lab)
    job = replace(job, handouts=[_on_our_python(handout) for handout in job.handouts])
    manifest = Manifest(job, min(course.settings.memory_mb, MAX_MEMORY_MB), visibility)
    pinned = _PINNED + _FOR_A_KERNEL * job.needs_kernel
    requirements = [*(f"{name}=={version(name)}" for name in pinned), *_LINUX_ONLY, *packages]
    code = [path for pattern in _CODE for path in sorted(PACKAGE.parent.glob(pattern))]
    files = {
        **{path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in code},
        **manifest.files(),
        "requirements.txt": "".join(f"{line}\n" for line in requirements).encode(),
        "python-version": b"%d.%d\n" % sys.version_info[:2],
    }
    # As text, so that a checkout on Windows doesn't give them line ends that bash rejects.
    scripts = {path.name: path.read_text().encode() for path in SCRIPTS.iterdir()}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in (scripts | files).items():
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, or the mode is ignored
            member.external_attr = (0o100755 if name in scripts else 0o100644) << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    points = sum(handout.points[test] for handout in job.handouts for test in handout.tests)
    return data.getvalue(), points


def _on_our_python(handout: Handout) -> Handout:
    """The image has one kernel, whatever the instructor's own is called."""
    metadata = handout.content["metadata"]
    if metadata.get("kernelspec", {}).get("language", "python") != "python":
        raise UserError(f"{handout.name}.ipynb isn't Python, so it can't be graded on Gradescope.")
    metadata = metadata | {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    return replace(handout, content=handout.content | {"metadata": metadata})
