"""From each LMS's zip to its filled sheet and its feedback zip."""

import csv
import io
import json
import zipfile

import nbformat
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_process import nlplab
from lms_files import write_workbook, write_zip
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font

from autograder.errors import UserError
from autograder.lms.notices import Notices
from autograder.lms.recognise import open_sheets

# In each download one student is right (85), one has left the handout blank (0), and one's file
# is cut short. {A} and {B} stand in the cells of the first two.
DOWNLOADS = {
    "canvas": [
        "núñezjosé_LATE_101_9001_v.ipynb",
        "liwei_102_9002_v.ipynb",
        "liwei_103_9003_v.ipynb",
    ],
    "moodle": [
        f"{who}_assignsubmission_file/v.ipynb" for who in ("Zoë Ng_7", "Al Wu_8", "Al Wu_9")
    ],
    "blackboard": [
        f"Lab_1_{user}_attempt_2025-10-01-09-00-00_v.ipynb" for user in ("a_b", "c", "d")
    ],
    "brightspace": [
        f"{who} - Sept 8, 2025 904 PM/v.ipynb"
        for who in ("1-50 - Renée O'Neil", "2-50 - Sam Roy", "3-50 - Tam Vo")
    ],
    "plain": ["00123/v.ipynb", "Ida Berg.ipynb", "kim/v.ipynb"],
}
SHEETS = {
    "canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section,nplm (8),Lab 1: Viterbi (7),"
        "Viterbi Current Score\n"
        ",,,,,Manual Posting,Manual Posting,\n"
        "    Points Possible,,,,,100.00,10.00,(read only)\n"
        '"Núñez, José",101,102,jn,A,7.50,{A},75.00\n'
        '"Li, Wei",102,s2,wl,A,,{B},\n'
        '"Li, Wei",103,s3,wl2,A,,6.00,\n'
        '"Student, Test",104,,t,A,,,\n'
    ),
    "moodle": (
        '\ufeffIdentifier,"Full name","Email address",Status,Grade,"Maximum Grade",'
        '"Grade can be changed","Last modified (grade)","Feedback comments"\n'
        '"Participant 7","Zoë Ng",z@x.edu,Submitted,{A},10.00,Yes,-,"Two\nlines, ""quoted"""\n'
        '"Participant 9","Al Wu",w2@x.edu,Submitted,,10.00,Yes,-,\n'
        '"Participant 8","Al Wu",w1@x.edu,Submitted,{B},10.00,Yes,-,\n'
    ),
    "blackboard": (
        '"Last Name","First Name","Username","Total [Total Pts: up to 10 Score] |1",'
        '"viterbi [Total Pts: 10 Score] |77"\r\n'
        '"B","A","a_b","","{A}"\r\n"C","C","C","","{B}"\r\n"D","D","d","","Needs Grading"\r\n'
    ),
    "brightspace": (
        "OrgDefinedId,Last Name,First Name,Viterbi Points Grade <Numeric MaxPoints:10 Weight:5>,"
        "End-of-Line Indicator\r\n"
        "#71,O’Neil,Renée,{A},#\r\n#72,Roy,Sam,{B},#\r\n#73,Vo,Tam,,#\r\n"
    ),
    "plain": (
        "Name,Student ID,Email,viterbi (out of 10)\n"
        "Jo Fox,123,jo@x.edu,{A}\nIda Berg,124,ib@x.edu,{B}\nKim Oh,125,kim@x.edu,\n"
    ),
}
RETURNED = {
    "canvas": "núñezjosé_LATE_101_9001_",
    "moodle": "Zoë Ng_7_assignsubmission_file/",
    "blackboard": "Lab_1_a_b_attempt_2025-10-01-09-00-00_",
    "brightspace": "1-50 - Renée O'Neil - Sept 8, 2025 904 PM/",
    "plain": "00123/",
}


@pytest.fixture(scope="module")
def graded(new_course):
    """One course holds all five downloads, so each sheet has strangers to keep out."""
    course = new_course()
    work = [course.solved("viterbi"), course.blank("viterbi"), '{"cells": [']
    for names in DOWNLOADS.values():
        files = dict(zip(names, work, strict=True))
        nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", files))
    course.nbgrader("autograde", "viterbi")
    return course


def fill(course, sheet, *options):
    """The filled sheet and what was said."""
    data = sheet.encode() if isinstance(sheet, str) else sheet
    (course.root / "sheet.csv").write_bytes(data)
    said = nlplab(
        course,
        "export",
        "viterbi",
        "--into",
        "sheet.csv",
        "-o",
        "out.csv",
        "--provisional",
        *options,
    )
    assert (course.root / "sheet.csv").read_bytes() == data
    out = (course.root / "out.csv").read_bytes()
    return out.decode() if isinstance(sheet, str) else out, said


def blank(lms):
    return SHEETS[lms].format(A="", B="")


def right(lms):
    return SHEETS[lms].format(A="8.5", B="0")


@pytest.mark.parametrize("lms", SHEETS)
def test_only_the_labs_cells_change(graded, lms):
    out, said = fill(graded, blank(lms))
    assert out == right(lms)
    assert "No score, so left as it was (1)" in said
    assert "cut short" in said
    assert "Pending, so this is the score so far (1)" in said
    assert "Handed in, but not in the sheet (12)" in said


def test_a_pending_score_is_written_only_on_request(graded):
    (graded.root / "sheet.csv").write_text(SHEETS["canvas"].format(A="3", B=""))
    said = nlplab(graded, "export", "viterbi", "--into", "sheet.csv", "-o", "out.csv")
    assert (graded.root / "out.csv").read_text() == SHEETS["canvas"].format(A="3", B="0")
    assert "the score so far) (1): núñezjosé_101 (not yet marked" in said


def test_feedback_is_named_as_each_lms_expects(graded):
    nlplab(graded, "feedback", "viterbi", "-o", "back.zip")
    with zipfile.ZipFile(graded.root / "back.zip") as archive:
        for lms, start in RETURNED.items():
            data = archive.read(f"{start}viterbi-feedback.{'ipynb' if lms == 'canvas' else 'html'}")
            if lms == "canvas":  # which gives it the name of the student's own notebook
                nbformat.validate(notebook := json.loads(data))
                data = notebook["cells"][0]["outputs"][0]["data"]["text/html"].encode()
            assert b"<h1" in data


@pytest.mark.parametrize(
    "sheet",
    [
        "ID,Name,Email,Midterm,Attendance,viterbi,nplm\nSTU007,Zoë Ng,a@x,71,10,{},\n",
        "ID,Name,Email,Midterm,Attendance,Paid,viterbi\nSTU7,Zoë Ng,a@x,71,10,yes,{}\n",
        "Student,ID,Section,viterbi (7),\nN,101,A,{},\n",
        "Identifier,Name,Grade,viterbi\nSTU7,Zoë Ng,71,{}\n",
        "Student,ID,Section,viterbi\nJo Fox,123,A,{}\n",
        "Student,viterbi late days,Lab 2: Viterbi\na_b,1,{}\nAverage,1,\n",
        "Username,viterbi [Total Pts: 20 Percentage] |7\na_b,{}\n",
        "Email,Assignment: viterbi (Percentage)\na_b@x.edu,{}\n",
        'Name,viterbi\n"Núñez, José",{}\nNúñez José,\n',
        "Name,viterbi\nIda Berg,{B}\nRoy Sam,\nZoë Ng,{}\n",
        'Student,ID,SIS User ID,Section,viterbi (7)\n"Ek, Bo",123,,A,\n"N, J",101,,A,{}\n',
    ],
)
def test_only_what_headers_and_ids_state_is_filled(graded, sheet):
    assert fill(graded, sheet.format("", B=""))[0] == sheet.format(85, B=0)


def test_feedback_is_never_stale(course):
    def collect(files):
        nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", files))

    work = course.solved("viterbi")
    collect({"a_1_7_v.ipynb": work, "b_2_8_v.ipynb": work, "c_3_9_v.txt": work})
    course.nbgrader("autograde", "viterbi")
    course.nbgrader("generate_feedback", "viterbi")
    course.mark("viterbi", "a_1", "q_greedy", 3, "Written afterwards")
    collect({"b_2_10_v.ipynb": course.blank("viterbi")})
    assert "autograde has been run (1): b_2" in nlplab(course, "feedback", "viterbi")
    with zipfile.ZipFile(course.root / "viterbi-feedback.zip") as archive:
        first, second = archive.namelist()
        assert b"Written afterwards" in archive.read(first)
    assert second == "attach-by-hand/c_3/viterbi-feedback.html"


def test_teams_other_brightspace_names_and_anonymous_grading(course):
    def collect(*names):
        files = {
            name: course.solved("viterbi") if "!" in name else course.blank("viterbi")
            for name in names
        }
        return nlplab(course, "collect", "viterbi", write_zip(course.root / "in.zip", files))

    collect("Team A_12_assignsubmission_file/!.ipynb", "Team B_13_assignsubmission_file/v.ipynb")
    collect(
        "71-54321 - N0123456 - Amy Ames- 9 October 2026 1004 - !.ipynb",
        "72-54321 - A00123457_Amy_Ames_Oct 9, 2026 904 PM_my_lab - 2026 v1.ipynb",
    )
    collect("anon_x7Kq2_9005_!.ipynb")
    course.nbgrader("autograde", "viterbi")

    worksheet = (
        "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 11,Al Ek,Team A,{0},100\n"
        "Participant 12,Bo Ek,Team B,{1},100\nParticipant 13,Cy Ek,Team C,,100\n"
        "Participant 14,Di Ek,Team A,{0},100\n"
    )
    assert fill(course, worksheet.format("", ""))[0] == worksheet.format(85, 0)
    other_teams = worksheet.replace("Team B,{1}", "Team D,")
    assert fill(course, other_teams.format(""))[0] == other_teams.format(85)
    with pytest.raises(UserError, match="needs its Group column"):
        fill(course, "Identifier,Full name,Grade\nParticipant 12,Bo Ek,\n")

    sheet = "OrgDefinedId,viterbi Points Grade\n#N0123456,{}\n#A00123457,{}\n"
    assert fill(course, sheet.format("", ""))[0] == sheet.format(85, 0)

    sheet = 'Student,ID,Section,viterbi (7)\n"Doe, Jane",1234,A,{}\n'
    with pytest.raises(UserError, match="anonymous grading"):
        fill(course, sheet.format("N/A"))
    assert "1 unchanged" in collect("doejane_1234_9005_!.ipynb")
    assert fill(course, sheet.format(""))[0] == sheet.format(85)


def test_a_workbook_keeps_all_but_the_labs_cells(graded):
    rows = [["ID", "Name", "viterbi /10", "Total"], [123, "Jo Fox", None, "=C2*2"]]
    rows += [["a_b", "=1+1", 0.1, 7], ["c", "C", "=D3", None]]
    path = write_workbook(graded.root / "own.xlsx", {"Notes": [["Keep me"]], "Marks": rows})
    book = openpyxl.load_workbook(path)
    book["Marks"]["C2"].font, book["Marks"]["C3"].number_format = Font(bold=True), "0%"
    book["Marks"].add_chart(chart := BarChart())
    chart.add_data(Reference(book["Marks"], 4, 2, 4, 3))
    book.save(path)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("xl/slicers/slicer1.xml", "<slicers/>")
    command = ("export", "viterbi", "--provisional", "--into", path, "-o")
    said = nlplab(graded, *command, "out.xlsx")
    out = openpyxl.load_workbook(graded.root / "out.xlsx")
    rows[1][2], rows[2][2] = 8.5, 0.85
    assert [list(row) for row in out["Marks"].values] == rows
    assert (out["Notes"]["A1"].value, out["Marks"]["C2"].font.bold) == ("Keep me", True)
    for words in ("still has (1): slicers", "holds a formula, so left alone (1): c", "charts"):
        assert words in said
    with pytest.raises(UserError, match=r"end -o's name in \.xlsx"):
        nlplab(graded, *command, "out.csv")
    write_workbook(path, {"A": rows, "B": rows})
    with pytest.raises(UserError, match="Choose with --worksheet"):
        nlplab(graded, *command, "out.xlsx")
    assert "2 of 3 rows" in nlplab(graded, *command, "out.xlsx", "--worksheet", "b")


def resaved(text, separator, line_end="\r\n", before=()):
    rows = [*before, *csv.reader(io.StringIO(text.lstrip("\ufeff")))]
    if separator == ";":
        rows = [[c.replace(".", ",") if c[:1].isdigit() else c for c in row] for row in rows]
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator, lineterminator=line_end).writerows(rows)
    return saved.getvalue()


@pytest.mark.parametrize("lms", SHEETS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: resaved(text, ";").encode("cp1252"),
        lambda text: resaved(text, "\t").encode("utf-16"),
        lambda text: resaved(text, ",", before=[["Grades; autumn", "", ""], []]).encode(
            "utf-8-sig"
        ),
    ],
    ids=["European Excel", "Unicode text", "under a title"],
)
def test_sheets_as_excel_saves_them(graded, lms, save):
    assert fill(graded, save(blank(lms)))[0] == save(right(lms))


@pytest.mark.parametrize(
    "title",
    [
        *("viterbi /10", "Viterbi （out of 10）", "VITERBI [10 pts]", "viterbi (10 marks)"),
        *("Lab 2: viterbi - 10 points", "viterbi_10pts", "viterbi (max points: 10)"),
    ],
)
def test_a_maximum_as_people_type_it(graded, title):
    assert fill(graded, f"Username,{title}\na_b,")[0] == f"Username,{title}\na_b,8.5"


def test_canvas_maximums_in_another_language(graded):
    before, after = (
        s("canvas").replace("Points Possible", "Puntos posibles") for s in (blank, right)
    )
    assert fill(graded, before)[0] == after


def test_a_translated_moodle_worksheet(graded):
    sheet = (
        "ID,Vollständiger Name,Status,Bewertung,Bestwertung,Änderbar,Zuletzt geändert\n"
        'Teilnehmer/in7,Zoë Ng,Abgegeben,{},"50,00",Ja,-\n'
        'Teilnehmer/in5,Al Wu,Keine Abgabe,,"50,00",Ja,-\n'
    )
    out, said = fill(graded, sheet.format(""))
    assert out == sheet.format('"42,5"')
    assert "In the sheet, but nothing handed in (1): Al Wu (row 3)" in said


def test_blackboards_placeholder_isnt_listed_as_a_replaced_grade(graded):
    out, said = fill(graded, SHEETS["blackboard"].format(A="Needs Grading", B="In Progress"))
    assert (out, "Replaced" in said) == (right("blackboard"), False)


def test_a_reason_that_students_share_is_said_once(capsys):
    notices = Notices()
    for student, why in {"ada": "unmarked", "bo": "flagged", "cy": "unmarked"}.items():
        notices.add("Pending", student, why)
    notices.show()
    assert capsys.readouterr().out == "Pending (3): ada, cy (unmarked); bo (flagged)\n"


def test_a_sheet_that_the_grade_table_would_overwrite_is_kept(graded, tmp_path):
    sheet = tmp_path / "mine.csv"
    for midterm in (71, 72):
        sheet.write_text(f"student,Midterm\nada,{midterm}\n")
        assert "is kept as" in nlplab(graded, "export", "viterbi", "-o", sheet)
    assert "is kept as" not in nlplab(graded, "export", "viterbi", "-o", sheet)
    assert [path.read_text()[-3:] for path in sorted(tmp_path.glob("*old*"))] == ["71\n", "72\n"]


def test_excused_stays_and_a_replaced_grade_is_listed(graded):
    out, said = fill(graded, SHEETS["canvas"].format(A="3.00", B="EX"))
    assert out == SHEETS["canvas"].format(A="8.5", B="EX")
    assert "Replaced (1): núñezjosé_101 (3.00 → 8.5)" in said
    assert "Excused, so left alone (1): liwei_102" in said


def test_an_excused_student_is_not_listed_among_those_who_owe_work(graded):
    _, said = fill(
        graded, blank("canvas") + '"Ash, Di",105,s5,da,A,,EX,\n"Ek, Bo",106,s6,be,A,,,\n'
    )
    assert "Excused, so left alone (1): Ash, Di" in said
    assert "nothing handed in (1): Ek, Bo" in said


def test_a_tie_is_refused_until_it_is_settled(graded):
    sheet = SHEETS["brightspace"] + "#74,Roy,Sam,,#\r\n"
    out, said = fill(graded, sheet.format(A="", B=""))
    assert out == sheet.format(A="8.5", B="")
    assert "sam-roy_2 (Sam Roy (row 3) or Sam Roy (row 5))" in said
    with graded.gradebook() as gradebook:
        gradebook.update_or_create_student("sam-roy_2", lms_user_id="72")
    assert fill(graded, sheet.format(A="", B=""))[0] == sheet.format(A="8.5", B="0")


def test_two_students_of_one_name_do_not_share_a_row(graded):
    out, said = fill(graded, "First name,Surname,viterbi\nAl,Wu,\nZoë,Ng\n")
    assert out == "First name,Surname,viterbi\nAl,Wu,\nZoë,Ng,85\n"
    assert "al-wu_8 (Al Wu (row 2)), al-wu_9 (Al Wu (row 2))" in said


def test_the_column_and_the_maximum_can_be_given(graded):
    sheet = "Username,viterbi draft,viterbi final,Lab 1\na_b,,,{}\n"
    with pytest.raises(UserError, match="--column: 'viterbi draft', 'viterbi final'"):
        fill(graded, sheet.format(""))
    assert fill(graded, sheet.format(""), "--column", "lab 1", "--out-of", 20)[0] == sheet.format(
        17
    )


@pytest.mark.parametrize(
    ("sheet", "cause"),
    [
        ("Username,viterbi\nnobody,\n", "nobody who handed in"),
        ("Username,viterbi (10)\na_b,\n", "two ways"),
        ("Username,Viterbi lab 2 points\na_b,\n", "two ways"),
        ("Username,viterbi\n,10\na_b,\n", "in a row with no label"),
        ("Username,viterbi (15%)\na_b,\n", "two ways"),
        ("Username,viterbi /1.000\na_b,\n", "two ways"),
        ("Name,ID,viterbi\nFox, Jo,123,5\n", "row 2: it has more cells"),
        ('Name,ID,viterbi\n"Fox,123,\nBerg,124,\n', "row 2: a quotation mark"),
        ("a,b\n1,2\n", "doesn't look like a grade sheet"),
        ("PK\x03\x04", "Save it as CSV"),
        ("Username,viterbi comments\na_b,\n", "no grade columns named"),
        ("Username,viterbi,Viterbi\na_b,,\n", "2 grade columns named"),
        ("Username,viterbi [Total Pts: 20 Letter] |7\na_b,\n", "as 'Letter'"),
        (blank("moodle").replace("Zoë Ng", "Bo Ek"), "number 7 is Bo Ek here, but Zoë Ng"),
        (blank("moodle").replace("Participant ", "Participant 1"), "and another here"),
        ("", "is empty"),
        ("," * 20_000_001, "limit of 20 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unusable_sheet_is_refused_with_the_cause(graded, sheet, cause):
    with pytest.raises(UserError, match=cause):
        fill(graded, sheet)


def test_the_column_of_a_lab_with_a_longer_name_is_left_alone(graded):
    with graded.gradebook() as gradebook:
        gradebook.update_or_create_assignment("viterbi-2")
    sheet = "Username,Viterbi 2,Lab 1: Viterbi\na_b,7,{}\n"
    assert fill(graded, sheet.format(""))[0] == sheet.format(85)
    with pytest.raises(UserError, match="no grade columns named"):
        fill(graded, "Username,Viterbi 2\na_b,7\n")


def test_the_instructors_sheet_is_never_overwritten(graded):
    (graded.root / "own.csv").write_text("Username,viterbi\na_b,\n")
    said = graded.nlplab("export", "viterbi", "--into", "own.csv", "-o", "./own.csv", ok=False)
    assert "won't be overwritten" in said
    assert (graded.root / "own.csv").read_text() == "Username,viterbi\na_b,\n"


@settings(max_examples=100)
@given(
    st.lists(
        st.lists(st.text('é1,;"\n ', max_size=4), min_size=3, max_size=3), min_size=1, max_size=5
    ),
    st.sampled_from(",;\t"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_filling_agrees_with_the_csv_module(tmp_path_factory, rows, separator, encoding, quoting):
    def saved(value):
        text = io.StringIO()
        writer = csv.writer(text, delimiter=separator, quoting=quoting)
        writer.writerows([["Name", "b", "c", "d"], *([row[0], value, *row[1:]] for row in rows)])
        return text.getvalue().encode(encoding)

    path = tmp_path_factory.getbasetemp() / "property.csv"
    path.write_bytes(saved("1,25"))
    (sheet,) = open_sheets(path)
    assert sheet.filled(1, dict.fromkeys(sheet.lines[1:], 8.5), 10, Notices()) == saved("8,5")
