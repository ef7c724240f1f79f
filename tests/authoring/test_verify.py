"""`nlplab verify` passes our labs, and finds each kind of flaw in an author's."""

import contextlib
import pickle
import subprocess
import sys

import pytest
from in_process import nlplab

from autograder.authoring.rehearsal import verify_lab
from autograder.exercises import LABS, suites

ANSWER = "return TOKEN.findall(text.lower())"


@pytest.mark.parametrize("lab", LABS)
def test_our_labs_pass_outside_any_course(tmp_path, lab):
    assert f"{lab} is ready" in nlplab(tmp_path, "verify", lab, "--no-run")
    assert list(tmp_path.iterdir()) == []


def test_our_labs_reach_a_new_process_whole():
    """As they must on Gradescope, in the formgrader, and where there is no fork."""
    script = (
        "import pickle, sys\n"
        "from autograder.exercises import suites\n"
        "labs = pickle.load(sys.stdin.buffer)\n"
        "print(*(suites.digest(e, 1) for lab in labs for e in lab.exercises.values()))"
    )
    labs = list(LABS.values())
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(labs))
    assert printed.decode().split() == [
        suites.digest(exercise, 1) for lab in labs for exercise in lab.exercises.values()
    ]


@pytest.mark.parametrize(
    ("edits", "problems"),
    [
        (
            [
                ("exercises/x/mistakes.py", "text.lower().split()", "tokenise(text)"),
                ("exercises/x/exercises.py", "rng.choice(SENTENCES, count)", "SENTENCES[:count]"),
                ("source/x/sentences.py", '?"\n', f'?"\n# {ANSWER}\n'),
                ("exercises/x/answers.py", "from sentences", "from .more"),
                ("exercises/x/more.py", "", 'PUNCTUATION = ".,"'),
            ],
            [
                "punctuation-attached passes `check`",
                "a table of the public outputs earns 100% of tokenise",
                "sentences.py holds a line of the answer to tokenise",
                "✗ tokenise",
                "`check(tokenise)` raises CheckFailed",
            ],
        ),
        (
            [
                ("exercises/x/questions.py", "Line(1,", "Line(2,"),
                ("source/x/x.ipynb", "(text: str)", "(words: str)"),
                ("exercises/x/quiz.py", "lab.tokenise(text)[-1]", "lab.split(text)[-1]"),
                ("exercises/x/exercises.py", 'kind="text")', 'kind="text"), points=25'),
                ("exercises/x/questions.py", '["try-it"]', '["tokenise", "lost"]'),
            ],
            [
                "adds up to 6, but its cell has 5",
                "should define tokenise(text)",
                "Mend quiz.py",
                "tokenise is worth 10, as its test cell says",
                "outputs of lost",
            ],
        ),
    ],
)
def test_flaws_are_found(course, edits, problems):
    nlplab(course, "new", "x")
    for name, old, new in edits:
        path = course.root / name
        text = path.read_text() if old else ""
        assert old in text
        path.write_text(text.replace(old, new))
    with contextlib.chdir(course.root):
        found = "\n".join(problem for _, own in verify_lab("x", 3, run=True) for problem in own)
    assert [problem for problem in problems if problem not in found] == [], found
    assert "outputs of tokenise" not in found  # nbgrader's id for a cell will do
    assert not (course.root / "release" / "x").exists()
