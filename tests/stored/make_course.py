"""Make a small course with a released nlplab, and pack it for the tests beside this file.

Run it at each release that stores something new, with that release's Python and helpers:

    PYTHONPATH=tests/support python tests/stored/make_course.py tests/stored/course-VERSION.tar.xz

An archive is never made again. Each was made by this file as it stood in the commit that added it.
"""

import json
import shutil
import sys
import tarfile
import tempfile
from pathlib import Path

import notebooks as nb
from courses import CourseFolder, run
from lms_files import write_zip
from marking_pages import MarkingPage

from autograder.notebooks import filled

RIGHT = r"""
import re
from sentences import PUNCTUATION
def tokenise(text):
    return re.findall(rf"[{PUNCTUATION}]|[^\s{PUNCTUATION}]+", text.lower())
"""
WRONG = "def tokenise(text):\n    return text.lower().split()"
STORY = "Once upon a time a small boat left the harbour , and the gulls followed it out to sea . "
ROSTER = """\
student,name,section,team
ada,Ada Ames,Mon,
bao,Bao Bell,Mon,
cy,Cy Cole,Mon,
dee,Dee Dunn,Tue,
eve,Eve Eng,Tue,owls
fay,Fay Fox,Tue,owls
gus,Gus Gill,Tue,
hal,Hal Hunt,Tue,
"""


def collect(course, lab, files):
    course.nlplab("collect", lab, write_zip(course.root.parent / "download.zip", files))


def set_up(course):
    """One of our labs and one of the course's own. The other two would only add to its size."""
    for lab in ("viterbi", "nplm"):
        course.nbgrader("db", "assignment", "remove", lab, "--force")
        for step in ("source", "release"):
            shutil.rmtree(course.root / step / lab)
    course.configure(
        "c.NlpLab.timezone = 'America/New_York'",
        "c.NlpLab.late_percent_per_day = 10",
        "c.NlpLab.show_rubric = True",
        "c.NlpLab.points = {'posteriors': 20}",
    )
    course.nlplab("new", "words")
    source = course.root / "source/words/words.ipynb"
    extra = nb.marked(nb.prose("Any remarks?"), "q_remarks", grade=True, solution=True, points=2)
    source.write_text(json.dumps(nb.append(json.loads(source.read_bytes()), extra)))
    for lab, due in {"baum_welch": "2025-10-01 23:59", "words": "2025-10-08 23:59"}.items():
        course.nbgrader("generate_assignment", lab, "--force")
        course.nbgrader("db", "assignment", "add", lab, "--duedate", due)
    (course.root / "roster.csv").write_text(ROSTER)
    course.nlplab("roster", "roster.csv")


def fill_our_lab(course, lab="baum_welch"):
    """From Blackboard, with its times, and marked by rubric."""
    right = course.solved(lab)
    work = {
        ("ada", "01-23-00"): right,  # on time only in the course's zone
        ("bao", "03-09-00"): course.solved(lab, "posteriors-not-divided"),
        ("cy", "03-09-00"): nb.first_line(course.solved(lab), "em_step", "log_pi = log_pi * 3"),
        ("dee", "01-11-00"): '{"cells": [',
        ("eve", "04-09-00"): right,
    }
    names = (f"{lab}_{who}_attempt_2025-10-{time}-00_{lab}.ipynb" for who, time in work)
    collect(course, lab, dict(zip(names, work.values(), strict=True)))
    course.nlplab("extend", lab, "cy", "--days", "1")
    course.nlplab("extend", lab, "fay", "--until", "2025-10-05 12:00")
    course.nbgrader("autograde", lab)

    page = MarkingPage(course, lab)
    lines = {"q_best_tags": "pooling", "q_em_promise": "symmetry", "q_likelihood": "curves"}
    flagged = {"lines": {"pooling": 0.5}, "adjustment": 1, "flag": "Is this enough?"}
    files = [page.save("Tam", q, ada=[line], bao=[line], eve=[line]) for q, line in lines.items()]
    files.append(page.save("Tam", "q_best_tags", cy=flagged | {"comment": "Say why."}))
    course.nlplab("mark", lab, "--import", *files)
    waiting = page.save("Uma", "q_likelihood", cy=["curves", "remedy"])
    waiting.rename(course.root / "not-imported.json")
    for path in (page.path, *files):
        path.unlink()
    course.mark(lab, "bao", "test_posteriors", 12)


def fill_own_lab(course, lab="words"):
    """From Canvas and by email, with few times, and changed after it was marked."""

    def answered(code=RIGHT, prose="It cuts Dr. apart."):
        return filled(course.blank(lab), {"tokenise": code, "q_abbreviations": prose})

    right, wrong = answered(), answered(WRONG)
    collect(course, lab, {f"roebob_LATE_1235_502_{lab}.ipynb": right})
    collect(course, lab, {f"{s}/{lab}.ipynb": right for s in ("ada", "bao", "cy", "dee", "hal")})
    course.submit("gus", lab, wrong)
    collect(course, lab, {f"gus/{lab}.ipynb": right})
    course.nlplab("handed-in", lab, "ada", "gus", "--on-time")
    course.nlplab("handed-in", lab, "bao", "cy", "hal", "--at", "2025-10-09 08:00")
    course.nbgrader("autograde", lab)
    for student in ("ada", "bao", "cy", "hal"):
        course.mark(lab, student, "q_abbreviations", 4)
    course.mark(lab, "ada", "q_remarks", 1.5, "Thank you.")

    source = course.root / "source" / lab / f"{lab}.ipynb"
    shutil.copy(source, course.root / "with-remarks.ipynb")
    source.write_text(json.dumps(nb.remove(json.loads(source.read_bytes()), "q_remarks")))
    course.nbgrader("generate_assignment", lab, "--force")
    course.submit("bao", lab, answered(WRONG))
    course.nlplab("handed-in", lab, "bao", "--at", "2025-10-10 08:00")
    course.submit("cy", lab, answered(prose="On second thoughts, it doesn't."))
    course.submit("ada", lab, nb.insert(answered(), 0, "# Saved again."))
    course.nbgrader("autograde", lab)
    course.nlplab("handed-in", lab, "ada", "--on-time")
    shutil.rmtree(course.root / "submitted/hal")
    course.nlplab("resolve", lab, "hal")


def fill(course):
    set_up(course)
    fill_our_lab(course)
    fill_own_lab(course)
    for lab in ("baum_welch", "words"):
        course.nlplab("export", lab, "-o", f"{lab}.csv")
    (course.root / "story.txt").write_text(STORY * 3)
    course.nlplab("lm", "story.txt", "--hidden", "8", "--embedding", "4", "--save", "story.npz")
    told = course.nlplab("lm", "--load", "story.npz", "--prompt", "Once upon", "--temperature", "0")
    (course.root / "told.json").write_text(json.dumps(told))


def anonymous(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    is_spare = member.name.endswith((".zip", ".lock", "__pycache__"))
    return None if is_spare else member


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as parent:
        run(parent, "nlplab", "init", "course")
        fill(CourseFolder(Path(parent, "course")))
        with tarfile.open(sys.argv[1], "w:xz") as archive:
            archive.add(Path(parent, "course"), "course", filter=anonymous)
