"""A real course folder, driven through the real commands."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

from nbgrader.api import Gradebook
from warm_commands import run_warm

from autograder.exercises import LABS
from autograder.exercises.answer_cells import reference_answers, written_into
from autograder.grading.results import load_result
from autograder.notebooks import answers_in, filled

SCRIPTS = Path(sys.executable).parent
FULL_MARKS = 85  # the automatic points of either lab


def environment(**extra):
    path = f"{SCRIPTS}{os.pathsep}{os.environ['PATH']}"
    return {**os.environ, "PATH": path, **extra}


def run(folder, program, *arguments, ok=True, env=None, scripts=SCRIPTS, **options):
    """Run an installed command. What it printed, on either stream, is in `.stdout`."""
    command = list(map(str, [scripts / program, *arguments]))
    is_plain = program in ("nbgrader", "nlplab") and scripts == SCRIPTS and not (env or options)
    if is_plain and sys.platform == "linux":
        done = run_warm(command, folder, environment())
    else:
        done = subprocess.run(
            command,
            cwd=folder,
            env=environment(**env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            check=False,
            **options,
        )
    assert (done.returncode == 0) == ok, done.stdout
    return done


class CourseFolder:
    def __init__(self, root, scripts=SCRIPTS):
        self.root, self.scripts = root, scripts

    def nbgrader(self, *arguments, **options):
        return run(self.root, "nbgrader", *arguments, scripts=self.scripts, **options).stdout

    def nlplab(self, *arguments, **options):
        return run(self.root, "nlplab", *arguments, scripts=self.scripts, **options).stdout

    def configure(self, *lines):
        with (self.root / "nbgrader_config.py").open("a") as config:
            config.write("\n".join(["", *lines, ""]))

    def blank(self, lab):
        return json.loads((self.root / "release" / lab / f"{lab}.ipynb").read_bytes())

    def solved(self, lab, *mistakes, **answers):
        """The handout with right answers, but for these named mistakes and these cells' sources."""
        blank = self.blank(lab)
        stubs = answers_in(blank)
        texts = dict.fromkeys(stubs, "Because of the data.") | reference_answers(blank, LABS[lab])
        known = {m.name: (n, m) for n, e in LABS[lab].exercises.items() for m in e.mistakes}
        for name, mistake in map(known.__getitem__, mistakes):
            texts[name] = written_into(stubs[name], mistake.function)
        return filled(blank, texts | answers)

    def submit(self, student, lab, content, name=None):
        """Hand in a notebook, given as JSON, text or bytes. Returns its path."""
        path = self.root / "submitted" / student / lab / (name or f"{lab}.ipynb")
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(content, indent=1) if isinstance(content, dict) else content
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    def gradebook(self):
        return Gradebook(f"sqlite:///{self.root / 'gradebook.db'}")

    def scores(self, lab, student):
        """The automatic score of each test cell, as nbgrader's gradebook has it."""
        with self.gradebook() as gradebook:
            notebooks = gradebook.find_submission(lab, student).notebooks
            grades = [grade for notebook in notebooks for grade in notebook.grades]
            return {g.name: g.auto_score for g in grades if not g.name.startswith("q_")}

    def total(self, lab, student):
        scores = self.scores(lab, student).values()
        return None if None in scores else sum(scores)

    def mark(self, lab, student, cell, score, comment=None):
        """Mark a cell as a TA does in the formgrader."""
        with self.gradebook() as gradebook:
            grade = gradebook.find_grade(cell, lab, lab, student)
            grade.manual_score, grade.needs_manual_grade = score, False
            if comment:
                gradebook.find_comment(cell, lab, lab, student).manual_comment = comment
            gradebook.db.commit()

    def result(self, lab, student):
        return load_result(self.root / "autograded" / student / lab)

    def table(self, lab):
        """The rows of `nlplab export`, by student."""
        self.nlplab("export", lab, "-o", "table.csv")
        with (self.root / "table.csv").open(encoding="utf-8", newline="") as table:
            return {row["student"]: row for row in csv.DictReader(table)}
