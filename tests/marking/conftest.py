import base64
import io
import shutil

import notebooks as nb
import openpyxl
import pytest
from courses import CourseFolder
from PIL import Image

from autograder.exercises import LABS

LAB = "viterbi"
VIEWS = [
    "At *back*, RB leads VB by 1.2, because it is much more likely to emit that word. But the "
    "transition into DT costs −3.04 from RB and only −1.50 from VB, so VB's candidate wins.\n\n"
    "Viterbi discards a path only for a better one with the same tag at the same token, and "
    "every continuation adds the same to both. That is the Markov assumption, and it fails if "
    "transitions look back two tags.",
    "Viterbi tries all the paths, so it cannot miss anything, whereas greedy search is hasty.",
]
RICH = "So $\\alpha$ wins <script>alert(1)</script>\n\n"
RICH += "|t|p|\n|-|-|\n|RB|1|\n\n![](attachment:image.png)"


def picture(size, kind):
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, kind)
    return file.getvalue()


@pytest.fixture(scope="package")
def graded(new_course):
    """Twenty students answer q_greedy, one of them in other files. A few answer q_errors too."""
    course = new_course()
    blank, plot = (
        nb.text(course.blank(LAB), "q_greedy"),
        base64.b64encode(picture((900, 500), "PNG")),
    )
    texts = {f"s{n:02}": f"{VIEWS[n % 2]} Number{n}." for n in range(18)}
    for student, text in (texts | {"adalovelace": RICH, "cyrus": blank, "idle": blank}).items():
        errors = "The word is ambiguous." if student < "s02" and student != "idle" else blank
        notebook = course.solved(LAB, q_greedy=text, q_sweeps=blank, q_errors=errors)
        for cell in notebook["cells"]:
            if cell["id"] in LABS[LAB].questions["q_greedy"].outputs:
                data, metadata = {"image/png": plot.decode()}, {"image/png": {"width": 600}}
                cell["outputs"] = [
                    {"output_type": "display_data", "data": data, "metadata": metadata}
                ]
        if text == RICH:
            photo = base64.b64encode(picture((800, 200), "JPEG")).decode()
            nb.cell(notebook, "q_greedy")["attachments"] = {"image.png": {"image/jpeg": photo}}
        course.submit(student, LAB, notebook)
    course.submit("cyrus", LAB, picture((300, 100), "JPEG"), "Cyrus answers.jpeg")
    course.submit("cyrus", LAB, b"%PDF-1.4 my answers", "cyrus.pdf")
    book = openpyxl.Workbook()  # Word keeps a file's properties in the same way
    book.active["A1"] = "my table"
    book.properties.creator = book.properties.lastModifiedBy = book.properties.title = "Cyrus"
    book.save(course.root / "submitted" / "cyrus" / LAB / "table.xlsx")
    course.configure("c.NlpLab.check_key = False")
    course.nbgrader("autograde", LAB)
    with course.gradebook() as gradebook:  # as if a TA had found the skipped questions unanswered
        for student in [*texts, "adalovelace"]:
            for cell in ("q_sweeps", "q_errors")[: 1 if student < "s02" else 2]:
                grade = gradebook.find_grade(cell, LAB, LAB, student)
                grade.manual_score, grade.needs_manual_grade = 0, False
        gradebook.db.commit()
    return course


@pytest.fixture
def course(graded, tmp_path):
    return CourseFolder(shutil.copytree(graded.root, tmp_path / "course"))
