"""Find students' folders in a course, whatever its directory structure."""

import glob
import re
from collections import defaultdict
from pathlib import Path

from nbgrader.coursedir import CourseDirectory


def find_folders(
    course: CourseDirectory, step: str, assignment: str, student: str
) -> dict[str, dict[str, Path]]:
    """The folders under `step` that match two patterns, by assignment and student."""
    layout = re.compile(
        course.format_path(step, "(?P<student>.*)", "(?P<assignment>.*)", escape=True), re.DOTALL
    )
    pattern = course.format_path(step, student, assignment)
    escaped = glob.escape(course.root) + pattern.removeprefix(course.root)
    # An id may itself hold a [ or a *.
    matches = [pattern] if Path(pattern).is_dir() else glob.glob(escaped)  # noqa: PTH207
    excluded = {name.strip() for name in course.student_id_exclude.split(",")}
    found: dict[str, dict[str, Path]] = defaultdict(dict)
    for folder in sorted(matches):
        match = layout.fullmatch(folder)
        if match and Path(folder).is_dir() and match["student"] not in excluded:
            found[match["assignment"]][match["student"]] = Path(folder)
    return dict(found)
