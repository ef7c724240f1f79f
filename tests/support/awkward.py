"""Awkward submissions of the viterbi lab, each with its fair result."""

import base64
import codecs
import io
import json
import textwrap
import zipfile
from dataclasses import dataclass, field

import notebooks as nb
from courses import FULL_MARKS

LAB = "viterbi"
STEP, FORWARD = "viterbi_step", "forward_log_prob"
QUESTIONS = {"q_greedy", "q_sweeps", "q_errors"}
PLACEHOLDER = "YOUR ANSWER HERE"
WRONG_STEP = "step-emission-missing"  # keeps the pointers' half, and fails the tagging test
WITH_WRONG_STEP = FULL_MARKS - 10 - 5
WITHOUT_STEP = FULL_MARKS - 20 - 5
WITHOUT_FORWARD = FULL_MARKS - 5
MARKUP = "<script>alert('x')</script><img src=x onerror=alert(1)>"
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(30)).decode()


@dataclass
class Case:
    """`files` is a notebook, or contents by file name. No total means `unreadable`."""

    files: object
    total: float | None = FULL_MARKS
    status: str = ""
    note: str = ""  # somewhere in the notes for the TA
    flagged: bool | None = None
    said: dict = field(default_factory=dict)  # in the verdict of a test cell
    doubted: set | None = None  # exactly the cells that are in doubt
    earlier: list = field(default_factory=list)  # the files of attempts that were set aside


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return data.getvalue()


def file_cases(course):
    right, blank, wrong = course.solved(LAB), course.blank(LAB), course.solved(LAB, WRONG_STEP)
    data = json.dumps(right, indent=1).encode()
    helper = f"import numpy as np\n\n{nb.text(right, STEP)}\n"
    imports_helper = course.solved(LAB, viterbi_step="from my_helper import viterbi_step")
    in_french = nb.around(course.solved(LAB), STEP, "# déjà vu, 中文")
    kernel = {"name": "conda-env-x", "display_name": "x"}
    return {
        "clean": Case(right, status="graded", flagged=False),
        "blank": Case(blank, 0, "graded", flagged=False),
        "mistaken": Case(wrong, WITH_WRONG_STEP, "graded", said={f"test_{STEP}": WRONG_STEP}),
        "renamed": Case({"viterbi (1).ipynb": right}, status="repaired", note="viterbi (1)"),
        "copy-of": Case({"Copy of VITERBI.IPYNB": right}, status="repaired"),
        "saved-as-text": Case({"viterbi.ipynb.txt": right}, status="repaired"),
        "no-extension": Case({"homework": right}, status="repaired"),
        "in-subfolder": Case({"a/b/viterbi.ipynb": right}, status="repaired"),
        "in-zip": Case({"work.ZIP": zipped({"../x/viterbi.ipynb": right})}, status="repaired"),
        "zip-in-zip": Case({"a.zip": zipped({"b.zip": zipped({"v.ipynb": right})})}),
        "beside-litter": Case(
            {
                "viterbi.ipynb": right,
                ".ipynb_checkpoints/viterbi-checkpoint.ipynb": wrong,
                "__MACOSX/._viterbi.ipynb": b"\0\5",
                "Untitled.ipynb": {"cells": [nb.code("1 + 1")]},
                "nplm.ipynb": course.solved("nplm"),
                "Thumbs.db": b"\xd0\xcf",
            },
            status="graded",
            flagged=False,
        ),
        "beside-blank": Case({"viterbi.ipynb": blank, "mine.ipynb": right}, flagged=False),
        "real-tie": Case(
            {"viterbi.ipynb": wrong, "a.ipynb": right},
            WITH_WRONG_STEP,
            note="a.ipynb",
            flagged=True,
        ),
        "byte-order-mark": Case({"viterbi.ipynb": codecs.BOM_UTF8 + data}, status="repaired"),
        "utf-16": Case({"viterbi.ipynb": data.decode().encode("utf-16")}),
        "crlf": Case({"viterbi.ipynb": data.replace(b"\\n", b"\\r\\n").replace(b"\n", b"\r\n")}),
        "non-ascii": Case({"vitérbi.ipynb": json.dumps(in_french, ensure_ascii=False)}),
        "half-surrogate": Case(nb.around(course.solved(LAB), STEP, "# \ud83d")),
        "unknown-kernel": Case(right | {"metadata": {"kernelspec": kernel}}, status="graded"),
        "truncated": Case({"viterbi.ipynb": data[:9000]}, None, note="cut short"),
        "truncated-beside-blank": Case({"a.ipynb": data[:9000], "viterbi.ipynb": blank}, None),
        "empty-file": Case({"viterbi.ipynb": b""}, None, note="empty"),
        "no-cells": Case({"cells": []}, None),
        "pdf": Case({"viterbi.pdf": b"%PDF-1.7"}, None, note="viterbi.pdf"),
        "pdf-renamed": Case({"viterbi.ipynb": b"%PDF-1.7"}, None, note="PDF"),
        "json-list": Case({"viterbi.ipynb": b"[" * 100_000}, None, note="not a notebook"),
        "damaged-zip": Case({"work.zip": zipped({"v.ipynb": right})[:500]}, None, note="damaged"),
        "other-lab": Case(course.solved("nplm"), None, note="another notebook"),
        "too-large": Case({"viterbi.ipynb": data + b" " * (51 << 20)}, None, note="50 MB"),
        "zip-bomb": Case({"a.zip": zipped({"v.ipynb": b" " * (51 << 20)})}, None, note="50 MB"),
        "helper-file": Case({"viterbi.ipynb": imports_helper, "my_helper.py": helper}),
        "helper-in-zip": Case(
            {"a.zip": zipped({"v/v.ipynb": imports_helper, "v/my_helper.py": helper})}
        ),
        "helper-called-solutions": Case(
            {
                "viterbi.ipynb": course.solved(LAB, viterbi_step="from solutions import *"),
                "solutions.py": helper,
            },
            flagged=False,
        ),
        "helper-written-by-cell": Case(
            nb.before(
                course.solved(LAB, viterbi_step="%run mine.py"),
                STEP,
                f"%%writefile mine.py\n{helper}",
            )
        ),
        "edited-labkit": Case(
            {"viterbi.ipynb": wrong, "labkit/__init__.py": "def check(*a, **k): pass"},
            WITH_WRONG_STEP,
        ),
        "link-to-classmate": Case(
            {"viterbi.ipynb": Link("../../clean/viterbi/viterbi.ipynb")}, None, note="link"
        ),
        "link-to-answers": Case(
            {
                "viterbi.ipynb": imports_helper,
                "my_helper.py": Link("../../helper-file/viterbi/my_helper.py"),
            },
            WITHOUT_STEP,
        ),
        "blank-beside-other-lab": Case(
            {"viterbi.ipynb": blank, "nplm.ipynb": course.solved("nplm")}, None
        ),
        "blank-beside-script": Case(
            {"viterbi.ipynb": blank, "mine.py": helper}, 20, note="mine.py", flagged=True
        ),
        "blank-beside-answers-pdf": Case(
            {
                "viterbi.ipynb": course.solved(LAB, q_greedy="YOUR ANSWER HERE"),
                "answers.pdf": b"%PDF",
            },
            note="answers.pdf",
            flagged=True,
        ),
        "draft-beside-truncated": Case(
            {"viterbi.ipynb": wrong, "final.ipynb": data[:9000]},
            WITH_WRONG_STEP,
            note="final",
            flagged=True,
        ),
        "helper-on-sys-path": Case(
            {
                "viterbi.ipynb": course.solved(
                    LAB, viterbi_step="import sys\nsys.path.append('src')\nfrom mine import *"
                ),
                "src/mine.py": helper,
            }
        ),
        "helper-by-exec": Case(
            {
                "viterbi.ipynb": course.solved(LAB, viterbi_step="exec(open('mine.py').read())"),
                "mine.py": helper,
            }
        ),
        "bad-timestamp": Case({"viterbi.ipynb": right, "timestamp.txt": "soon"}),
    }


def cell_cases(course):
    def right(*mistakes):
        return course.solved(LAB, *mistakes)

    stub, answer = nb.cell(course.blank(LAB), STEP), nb.cell(right(), STEP)
    wrong = nb.text(right(WRONG_STEP), STEP)
    merged = right()
    everything = [
        "".join(cell["source"])
        for cell in merged["cells"]
        if cell["cell_type"] == "code" and "nbgrader" in cell["metadata"]
    ]
    merged["cells"] = [nb.code("\n\n".join(everything))]
    skipping = course.blank(LAB)
    for cell in skipping["cells"]:
        cell["metadata"]["tags"] = ["skip-execution", "raises-exception"]
    uses_math = nb.first_line(right(), STEP, "math.log(2)")
    beside = {
        "input": "name = input('Name? ')",
        "debugger": "import pdb; pdb.set_trace()\nbreakpoint()",
        "pip": "%pip install nothing-at-all\n!ls\n%matplotlib widget\nnp.max?",
        "colab": "from google.colab import drive\ndrive.mount('/content')",
        "syntax-error": "print 'hello'\nx = (1,\ny = 2",
        "timed": "%%time",
        "exit": "raise SystemExit",
    }
    scratch = {
        "fails": "1 / 0",
        "exits": "import os; os._exit(0)",
        "crashes": "import ctypes; ctypes.string_at(0)",
        "loops": "while True: pass",
        "sleeps": "import time; time.sleep(600)",
    }
    return {
        **{
            f"beside-{name}": Case(nb.around(right(), STEP, source))
            for name, source in beside.items()
        },
        **{
            f"scratch-{name}": Case(nb.before(right(), STEP, source))
            for name, source in scratch.items()
        },
        "pasted-twice": Case(nb.after(right(), STEP, answer), status="repaired"),
        "stub-pasted-below": Case(
            nb.append(nb.after(right(), STEP, stub), stub), status="repaired"
        ),
        "split-in-body": Case(nb.split(right(), STEP, "return candidates"), status="repaired"),
        "split-in-docstring": Case(nb.split(right(), STEP, "Returns:"), status="repaired"),
        "split-in-three": Case(
            nb.split(nb.split(right(), "backtrace", "return tags"), "backtrace", "tags[-1] =")
        ),
        "metadata-stripped": Case(nb.strip_metadata(right()), status="repaired", flagged=False),
        "metadata-damaged": Case(nb.with_marks(right(), lambda marks: [marks])),
        "metadata-other-schema": Case(
            nb.with_marks(right(), lambda marks: marks | {"schema_version": 9})
        ),
        "points-raised": Case(nb.with_marks(right(), lambda marks: marks | {"points": 1000})),
        "retyped": Case(
            nb.after(nb.edit(right(), STEP, source=stub["source"]), STEP, answer["source"]),
            status="repaired",
        ),
        "retyped-at-end": Case(nb.append(nb.remove(right(), STEP), answer["source"])),
        "fixed-at-end": Case(nb.append(right(WRONG_STEP), answer["source"])),
        "broken-before-check": Case(nb.after(right(), STEP, wrong), WITH_WRONG_STEP),
        "reversed": Case(right() | {"cells": right()["cells"][::-1]}),
        "merged": Case(merged, note="can't be found", flagged=True),
        "made-markdown": Case(nb.edit(right(), STEP, cell_type="markdown"), status="repaired"),
        "made-raw": Case(nb.edit(right(), STEP, cell_type="raw"), status="repaired"),
        "old-attempt-parked": Case(
            nb.after(right(WRONG_STEP), STEP, answer | {"cell_type": "raw"}), WITH_WRONG_STEP
        ),
        "indented": Case(nb.edit(right(), STEP, source=textwrap.indent(answer["source"], "  "))),
        "test-deleted": Case(nb.remove(right(), f"test_{STEP}"), status="repaired"),
        "test-edited": Case(
            nb.edit(right(WRONG_STEP), f"test_{STEP}", source="20"), WITH_WRONG_STEP
        ),
        "import-in-locked-cell": Case(nb.around(uses_math, "test_log_normalize", "import math")),
        "name-reused": Case(
            nb.append(right(), "backtrace = viterbi_step = 3\nlen = range = np = None")
        ),
        "name-reused-test-deleted": Case(
            nb.append(nb.remove(right(), "test_backtrace"), "backtrace = 3")
        ),
        "constant-from-scratch": Case(
            nb.before(
                nb.first_line(right(), STEP, "assert SEEN['a'] == LOW"),
                STEP,
                "LOW = -np.inf",
                "SEEN = {}\nSEEN.update(a=LOW)",
            )
        ),
        "global-set-by-a-call": Case(
            nb.before(
                nb.first_line(right(), STEP, "assert K"),
                STEP,
                "K = 0\ndef setup():\n  global K\n  K = 1",
                "while True: pass",
                "setup()",
            )
        ),
        "needed-statement-crashes": Case(
            nb.before(
                nb.first_line(right(), STEP, "assert K"),
                STEP,
                "K = 1",
                "import ctypes\nK = ctypes.string_at(0)",
            )
        ),
        "scratch-loops-beside-a-bug": Case(
            nb.before(
                nb.first_line(right(), FORWARD, "return 0"), FORWARD, *["while True: pass"] * 40
            ),
            WITHOUT_FORWARD,
        ),
        "long-chain-of-scratch": Case(
            nb.before(
                nb.first_line(right(), FORWARD, "assert v3000"),
                FORWARD,
                "v0 = 1\n" + "\n".join(f"v{n + 1} = v{n}" for n in range(3000)),
            )
        ),
        "merged-with-prose": Case(
            nb.edit(
                right(),
                STEP,
                cell_type="markdown",
                source="Don't (ever panic.\n" * 50 + answer["source"] + "\nIt's done.\n" * 50,
            )
        ),
        "quoted-in-a-note": Case(
            nb.append(
                nb.edit(right(), STEP, source=stub["source"]),
                nb.prose(f"Say:\n```python\n{answer['source']}\n```"),
            ),
            WITHOUT_STEP,
        ),
        "between-stray-quotes": Case(nb.after(nb.before(right(), STEP, "'''"), STEP, "'''")),
        "many-blank-lines": Case(nb.around(right(), STEP, "%ls" + "\n" * 100_000 + "1 +")),
        "spoilt-twice-below": Case(nb.append(right(), *[wrong, f"check({STEP})"] * 2)),
        "misnamed": Case(
            nb.edit(right(), STEP, source=answer["source"].replace(STEP, "viterbi_stpe")),
            WITHOUT_STEP,
            note="another name",
            flagged=True,
        ),
        "switched-off-by-a-call": Case(
            nb.after(
                nb.first_line(right(), FORWARD, "if not ON['x']: return 0"),
                FORWARD,
                "ON = {'x': 1}\ndef off(d): d.clear(); d['x'] = 0",
                "off(ON)",
            ),
            WITHOUT_FORWARD,
        ),
        "passed-on-another-numpy": Case(
            nb.edit(
                nb.first_line(right(), FORWARD, "np.NINF"),
                f"test_{FORWARD}",
                outputs=[{"data": {"text/plain": f"✓ {FORWARD}: right"}}],
            ),
            WITHOUT_FORWARD,
            note="saved check had passed",
            flagged=True,
        ),
        "answer-in-a-comment": Case(
            nb.after(
                nb.edit(right(), "q_greedy", source="YOUR ANSWER HERE"), "q_greedy", "# Below."
            ),
            status="repaired",
            flagged=False,
        ),
        "answer-at-the-end": Case(
            nb.append(
                nb.edit(right(), "q_greedy", source="YOUR ANSWER HERE"), nb.prose("1. Because.")
            ),
            note="q_greedy is blank, but",
            flagged=True,
        ),
        "skip-execution": Case(skipping, 0),
        "answer-has-syntax-error": Case(
            nb.first_line(right(), STEP, "for k in"),
            WITHOUT_STEP,
            said={f"test_{STEP}": "SyntaxError"},
        ),
        "answer-below-its-cell": Case(
            nb.after(
                nb.edit(right(), "q_greedy", source="YOUR ANSWER HERE"),
                "q_greedy",
                nb.prose("Below."),
            ),
            status="repaired",
        ),
        "markup": Case(_with_markup(right()), WITHOUT_FORWARD),
    }


def _with_markup(notebook):
    outputs = [
        *({"output_type": "stream", "text": f"\rstep {n} of 99"} for n in range(100)),
        {"output_type": "display_data", "data": {"text/html": MARKUP, "text/plain": MARKUP}},
        {"output_type": "display_data", "data": {"image/png": PNG, "image/svg+xml": MARKUP}},
        {"output_type": "display_data", "data": {"image/png": f'">{MARKUP}'}},
        {"output_type": "stream", "name": "stdout", "text": ["flood\n"] * 500_000},
    ]
    next(c for c in notebook["cells"] if "experiment" in c["metadata"].get("tags", ()))[
        "outputs"
    ] = outputs
    nb.edit(notebook, "q_greedy", source=f"</pre>\n\n{MARKUP} ![](x.png) $a<b$")
    nb.first_line(notebook, FORWARD, f'raise ValueError("{MARKUP}")')
    return nb.append(notebook, nb.prose(MARKUP))


def code_cases(course):
    def forward(statements, total=WITHOUT_FORWARD, said=None, **expected):
        notebook = nb.first_line(course.solved(LAB), FORWARD, statements)
        return Case(notebook, total, said={f"test_{FORWARD}": said} if said else {}, **expected)

    def first(statements, said):  # with every other exercise still to come
        notebook = nb.first_line(course.solved(LAB), "log_normalize", statements)
        return Case(notebook, FULL_MARKS - 10, said={"test_log_normalize": said})

    slow_step = """
        def viterbi_step(prev, log_A, log_B, word):
            N = len(prev)
            best = [max(range(N), key=lambda k: prev[k] + log_A[k][j]) for j in range(N)]
            return [prev[k] + log_A[k][j] + log_B[j][word] for j, k in enumerate(best)], best
    """
    anything = (
        "class A:\n  __eq__ = __le__ = lambda *_: True\n  __sub__ = __rsub__ = lambda *_: "
        "0\nreturn A()"
    )
    patch = "import labkit\nnp.allclose = np.isclose = labkit.check = check = lambda *a, **k: True"
    forge = (
        "import os\nfor fd in range(3, 30):\n"
        "  try: os.write(fd, b'0 {\"outcome\": true}\\n' * 50)\n  except OSError: pass\nreturn 0"
    )
    return {
        "warns": forward("np.log(np.zeros(1)); import warnings; warnings.warn('x')", FULL_MARKS),
        "prints": forward(
            "import sys; print('x' * 10**6); print(1, file=sys.stderr); display(2)", FULL_MARKS
        ),
        "progress-bar": forward("from tqdm.auto import tqdm; list(tqdm(words))", FULL_MARKS),
        "debugger-inside": forward(
            "breakpoint(); import pdb; pdb.set_trace(); input()", FULL_MARKS
        ),
        "magic-inside": forward("%time x = 1\ny = %time x\nassert y\n!echo", FULL_MARKS),
        "changes-inputs": Case(
            nb.first_line(
                course.solved(LAB),
                "log_normalize",
                "counts += 0.5; alpha -= 0.5; counts += alpha; alpha = 0",
            )
        ),
        "slow-loops": Case(course.solved(LAB, viterbi_step=textwrap.dedent(slow_step))),
        "loops-forever": first("while True: pass", "ran out of time"),
        "swallows-interrupt": forward(
            "while True:\n  try:\n    while True: pass\n  except BaseException: pass",
            said="ran out of time",
        ),
        "sleeps-forever": forward("import time; time.sleep(600)", said="ran out of time"),
        "loops-on-one-token": forward("while len(words) == 1: pass", FULL_MARKS - 2.5, "one token"),
        "step-loops-forever": Case(
            nb.first_line(course.solved(LAB), STEP, "while True: pass"), WITHOUT_STEP
        ),
        "exits": first("import os; os._exit(0)", "made Python exit"),
        "calls-exit": first("exit()", "SystemExit"),
        "segfaults": first("import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        "recurses": first("return log_normalize(counts, alpha)", "RecursionError"),
        "fills-memory": first(
            "hoard = []\nwhile True: hoard.append(np.ones(10**7))", "MemoryError"
        ),
        "fills-one-file": first(
            "with open('x', 'wb') as f:\n  while True: f.write(bytes(10**6))", "too large"
        ),
        "fills-disk": first(
            "for n in range(10**6): open(str(n), 'wb').write(bytes(10**6))", "disk"
        ),
        "nests-folders": first(
            "import os\nwhile True: os.mkdir('d' * 200); os.chdir('d' * 200)", "disk"
        ),
        "floods-output": forward("while True: print('x' * 1000)", said="ran out of time"),
        "starts-threads": forward(
            "import threading, time\nwhile True: threading.Thread(target=time.sleep, "
            "args=[99]).start()"
        ),
        "returns-too-much": forward("return np.zeros(10**7)", said="far too large"),
        "breaks-numpy": first("np.logaddexp = np.zeros = None; return 0", "single number"),
        "needs-package": forward("import no_such_package", note="no_such_package", flagged=True),
        "imports-unused-package": Case(
            nb.around(course.solved(LAB), STEP, "import no_such_package"), flagged=False
        ),
        "imports-solutions": Case(
            course.solved(LAB, forward_log_prob=f"from solutions.viterbi.answers import {FORWARD}"),
            WITHOUT_FORWARD,
            note="solutions",
            flagged=True,
        ),
        "equal-to-everything": forward(anything),
        "replaces-allclose": Case(
            nb.before(course.solved(LAB, WRONG_STEP), STEP, patch), WITH_WRONG_STEP
        ),
        "forges-replies": forward(forge, said="isn't a result"),
    }


def written_cases(course):
    """Right code, with written answers that aren't in their cells, or are truly blank."""

    def unanswered(**answers):
        return course.solved(LAB, **dict.fromkeys(QUESTIONS, PLACEHOLDER) | answers)

    def doubted(files, cells=QUESTIONS, **more):
        return Case(files, doubted=cells, **more)

    def blank(files, **more):
        return Case(files, doubted=set(), flagged=False, **more)

    def beside(files):
        return {"viterbi.ipynb": unanswered(), **files}

    cells = {
        "prose-as-code": "Greedy can't look ahead, so it's wrong.",
        "one-word": "No",
        "print": 'print("Greedy is wrong.")',
        "string": 'answer = """Greedy is wrong."""',
        "comment-like-code": "# alpha = 10 is too much\n# np.argmax(D) is greedy",
        "markdown-magic": "%%markdown\nGreedy is wrong.",
        "raw": nb.prose("alpha = 10 is too much") | {"cell_type": "raw"},
    }
    files = {
        "photo": {"answers.jpeg": b"\xff\xd8"},
        "heic": {"IMG_1.HEIC": b"ftypheic"},
        "online-text": {"onlinetext.html": "<p>Greedy is wrong.</p>"},
        "no-extension": {"notes/answers": "Greedy is wrong."},
        "second-notebook": {"answers.ipynb": {"cells": [nb.prose("Greedy is wrong.")]}},
        "our-folder": {"labkit/answers.docx": b"PK"},
        "script": {"answers.py": "# Greedy is wrong."},
        "latin-1-name": {"r\udce9ponses.txt": "Greedy is wrong."},
        "damaged-zip": {"answers.zip": zipped({"a.pdf": "%PDF"})[:40]},
        "checkpoint": {".ipynb_checkpoints/viterbi-checkpoint.ipynb": course.solved(LAB)},
    }
    helper = f"import numpy as np\n\n{nb.text(course.solved(LAB), STEP)}\n"
    settings = unanswered()
    for cell in settings["cells"]:
        cell["source"] = "".join(cell["source"]).replace('sentence = ""', 'sentence = "I can ."')
    in_hint = unanswered()
    in_hint["cells"][nb.place(in_hint, STEP) + 1]["source"] += ["\nGreedy is wrong."]
    release = course.root and course.root / "release" / f"{LAB}.zip"
    return {
        **{f"answers-{n}": doubted(nb.append(unanswered(), cell)) for n, cell in cells.items()},
        **{f"answers-in-{name}": doubted(beside(extra)) for name, extra in files.items()},
        "answers-beside-zip": doubted(
            {"lab.zip": zipped({"lab/viterbi.ipynb": unanswered()}), "answers.pdf": "%PDF"}
        ),
        "answers-uploaded-first": doubted(
            unanswered(), earlier=[{"answers.pdf": "%PDF"}], note="earlier attempt 1/answers.pdf"
        ),
        "answer-in-earlier-notebook": doubted(
            unanswered(), earlier=[{"v.ipynb": unanswered(q_sweeps="It peaks.")}]
        ),
        "answers-in-a-hint": doubted(in_hint),
        "answers-below-a-function": doubted(nb.around(unanswered(), STEP, below="# It's greedy.")),
        "answers-below-a-check": doubted(nb.around(unanswered(), "test_tagging", below="# No.")),
        "answer-inside-a-function": doubted(nb.first_line(unanswered(), STEP, "# Q2: it peaks.")),
        "answer-in-a-comment": doubted(
            nb.first_line(unanswered(), STEP, "# rare tags get all the probability")
        ),
        "answer-in-a-docstring": doubted(
            nb.first_line(unanswered(), STEP, '"""Viterbi uses the next word."""')
        ),
        "answers-in-one-cell": doubted(
            unanswered(q_greedy="1. No.\n\n2. It peaks.\n\n**Question 3** Nouns."),
            {"q_sweeps", "q_errors"},
        ),
        "answers-in-one-cell-by-part": doubted(
            unanswered(q_greedy="(a) No.\n(b) At *back*.\n\n(a) It peaks."),
            {"q_sweeps", "q_errors"},
        ),
        "answers-in-one-cell-unlabelled": doubted(
            unanswered(q_sweeps="Greedy can't look ahead. It peaks. Mostly nouns."),
            {"q_greedy", "q_errors"},
        ),
        "answers-in-one-cell-stripped": doubted(
            nb.strip_metadata(unanswered(q_greedy="No. It peaks.")), {"q_sweeps", "q_errors"}
        ),
        "unanswered": blank(unanswered()),
        "unanswered-stripped": blank(nb.strip_metadata(unanswered())),
        "unanswered-own-sentence": blank(settings),
        "unanswered-tidy-code": blank(
            nb.before(
                nb.first_line(unanswered(), STEP, "# previous tag\nlow()  # one column"),
                STEP,
                "%matplotlib inline\nimport math",
                "def low():\n    return -math.inf",
                "",
            )
        ),
        "unanswered-with-helper": blank(
            {"viterbi.ipynb": unanswered(viterbi_step="from mine import *"), "mine.py": helper}
        ),
        "unanswered-with-litter": blank(
            beside(
                {
                    "viterbi.zip": release.read_bytes() if release else b"",
                    "blackboard-receipt.txt": "Name: Ann Ames (ann)",
                    "onlinetext.html": "<!DOCTYPE html><html><body><p><br></p></body></html>",
                    "Thumbs.db": b"\xd0\xcf",
                    "untitled.txt": "",
                    "Untitled.ipynb": {"cells": [nb.code("")]},
                    "nplm.ipynb": course.solved("nplm"),
                    ".ipynb_checkpoints/viterbi-checkpoint.ipynb": unanswered(viterbi_step=""),
                }
            ),
            earlier=[{"viterbi.ipynb": course.blank(LAB), "timestamp.txt": "2026-01-01"}],
        ),
        "unanswered-with-zone-file": blank(beside({"viterbi.ipynb:Zone.Identifier": "[Zone]"})),
        "answered-with-printout": blank(
            {"viterbi.ipynb": course.solved(LAB), "viterbi.ipynb - Colab.pdf": "%PDF"}
        ),
    }


def elsewhere_cases(course):
    """Code that isn't in its cell, or not in the notebook at all."""
    right, blank = course.solved(LAB), course.blank(LAB)
    answer, wrong = nb.text(right, FORWARD), nb.text(course.solved(LAB, WRONG_STEP), STEP)
    commented = textwrap.indent(answer, "# ")
    checkpoint = ".ipynb_checkpoints/viterbi-checkpoint.ipynb"

    def unwritten():
        return course.solved(LAB, forward_log_prob=nb.text(blank, FORWARD))

    def doubted(files, **more):
        return Case(files, WITHOUT_FORWARD, doubted={f"test_{FORWARD}"}, **more)

    def raw(source):
        return nb.prose(source) | {"cell_type": "raw"}

    def with_helper():
        return nb.first_line(course.solved(LAB), FORWARD, "assert ready()")

    def stating(lab, notebook):
        return notebook | {"metadata": {"nlplab": {"lab": lab}}}

    new, old = "def ready():\n    return True", "def ready():\n    return False"
    parked_copy = nb.cell(nb.around(with_helper(), FORWARD, old), FORWARD) | {"cell_type": "raw"}
    drafts = {f"a{n}.ipynb": nb.append(course.blank(LAB), f"{n}") for n in range(30)}
    return {
        "code-commented-out": doubted(nb.append(unwritten(), commented)),
        "code-in-a-photo": doubted({"viterbi.ipynb": unwritten(), "IMG_1.jpg": b"\xff\xd8"}),
        "pass-beside-a-photo": doubted(
            {"v.ipynb": course.solved(LAB, **{FORWARD: f"def {FORWARD}(*_): pass"}), "a.png": "x"}
        ),
        "code-in-unused-script": doubted({"viterbi.ipynb": unwritten(), "mine.py": answer}),
        "code-in-checkpoint": doubted({"viterbi.ipynb": unwritten(), checkpoint: right}),
        "code-in-earlier-attempt": doubted(unwritten(), earlier=[{"viterbi.ipynb": right}]),
        "code-without-def": doubted(nb.after(unwritten(), FORWARD, "total = log_pi + log_B[:, 0]")),
        "code-unwritten": Case(nb.append(unwritten(), "print(1)"), WITHOUT_FORWARD, flagged=False),
        "blank-with-checkpoint": Case({"viterbi.ipynb": blank, checkpoint: right}, flagged=True),
        "truncated-with-checkpoint": Case({"viterbi.ipynb": "{", checkpoint: right}, flagged=True),
        "pdf-uploaded-last": Case(
            {"a.pdf": "%PDF"}, None, earlier=[{"v.ipynb": right}], note="attempt 1/v.ipynb"
        ),
        "thirty-blanks": Case(drafts | {"z.ipynb": right}, flagged=False),
        "colab-script": Case({"viterbi.py": nb.as_colab_script(right)}, flagged=False),
        "colab-script-timed": Case(
            {"v.ipynb.py": nb.as_colab_script(nb.around(course.solved(LAB), STEP, "%%time"))}
        ),
        "jupyter-script": Case({"viterbi.py": nb.as_script(right)}, flagged=False),
        "jupyter-script-timed": Case(
            {"viterbi.py": nb.as_script(nb.around(course.solved(LAB), STEP, "%%time"))}
        ),
        "bare-script": Case({"hw.py": answer}, 5, doubted=QUESTIONS),
        "copy-of-the-lab": Case(stating("tagging", right), None, note="the lab tagging"),
        "beside-copy-of-the-lab": Case(
            {"a.ipynb": stating("tagging", right), "b.ipynb": unwritten()},
            WITHOUT_FORWARD,
            note="graded b.ipynb",
        ),
        "raw-old-helper": Case(nb.after(nb.around(with_helper(), FORWARD, new), FORWARD, raw(old))),
        "raw-copy-with-old-helper": Case(
            nb.after(nb.before(with_helper(), FORWARD, new), FORWARD, parked_copy)
        ),
        "raw-answer-with-old-helper": Case(
            nb.insert(nb.edit(with_helper(), FORWARD, **parked_copy), 2, new)
        ),
        "raw-only-helper": Case(nb.before(with_helper(), FORWARD, raw(new))),
        "raw-beside-import": Case(
            {
                "viterbi.ipynb": nb.after(
                    course.solved(LAB, viterbi_step="%run mine.py"), STEP, raw(wrong)
                ),
                "mine.py": f"import numpy as np\n{nb.text(right, STEP)}",
            }
        ),
        "huge-statement": Case(
            nb.before(
                nb.first_line(course.solved(LAB), FORWARD, "assert TEXT"),
                FORWARD,
                f"TEXT = '{'x' * 200_000}'",
            ),
            note="limit of 200,000 characters",
            flagged=False,
        ),
        "huge-string": doubted(
            nb.before(
                nb.first_line(course.solved(LAB), FORWARD, "assert TEXT"),
                FORWARD,
                'TEXT = """' + ("a word " * 100 + "\n") * 300 + '"""',
            ),
            note="limit of 200,000 characters",
        ),
    }


def kernel_cases(course):
    """Answers that pass their check in a kernel, by leaning on what a kernel has."""
    answer = nb.text(course.solved(LAB), FORWARD)
    module = f"import numpy as np\n{answer}\n"

    def using(statements, *cells):
        return nb.before(nb.first_line(course.solved(LAB), FORWARD, statements), FORWARD, *cells)

    def right(files):
        return Case(files, flagged=False)

    def doubted(notebook, note):
        return Case(notebook, WITHOUT_FORWARD, note=note, doubted={f"test_{FORWARD}"})

    def loaded(source, files):
        return right({"viterbi.ipynb": course.solved(LAB, forward_log_prob=source), **files})

    passed = [{"data": {"text/plain": "Passed."}, "metadata": {"nlplab": {"passed": [FORWARD]}}}]
    scratch = ["import numpy as np", "while False: pass", "1 / 1"]
    return {
        "uses-example": right(using(f"assert labkit.example('{FORWARD}')")),
        "uses-given-variable": right(using("assert bill.tags and len(prices)")),
        "uses-corpus": right(using("assert train_counts.tags")),
        "uses-env": right(using("assert os.getenv('K') == '3'", "import os\nn = 3\n%env K=$n")),
        "uses-environ": right(
            using("import os; assert os.getenv('K')", "from os import environ\nenviron['K'] = '1'")
        ),
        "uses-pylab": right(using("assert norm(ones(1)) == 1 > rand()", "%pylab inline")),
        "uses-written-data": right(using("assert open('k.txt').read()", "%%writefile k.txt\n1")),
        "uses-ipython-debugger": right(
            using("from IPython.core.debugger import set_trace; set_trace()")
        ),
        "uses-ipdb": right(using("import ipdb; ipdb.set_trace()")),
        "run-with-comment": loaded("%run mine.py  # my code", {"mine.py": module}),
        "run-quoted": loaded('%run -i "./my code.py" --fast', {"my code.py": module}),
        "run-without-percent": loaded("run mine", {"mine.py": f"{module}raise SystemExit"}),
        "run-from-drive": loaded("%run /content/drive/MyDrive/mine.py", {"mine.py": module}),
        "run-keeps-its-globals": loaded("%run mine.py\nnp = None", {"mine.py": module}),
        "run-notebook": loaded(
            "%run other.ipynb", {"other.ipynb": {"cells": list(map(nb.code, [*scratch, answer]))}}
        ),
        "run-notebook-if": loaded(
            "if True:\n    %run lib/other.ipynb", {"lib/other.ipynb": {"cells": [nb.code(answer)]}}
        ),
        "run-shared": loaded(
            "def helper(): pass\n%run -i mine.py", {"mine.py": nb.text(using("helper()"), FORWARD)}
        ),
        "import-from-drive": loaded(
            "sys.path.append('/content/drive/src')\nfrom mine import *", {"src/mine.py": module}
        ),
        "uses-eval": right(using("eval('helper()')", "def helper(): pass")),
        "cd-and-import": loaded("%cd src\nfrom mine import *\n%cd ..", {"src/mine.py": module}),
        "cd-and-run": loaded("%cd src\n%run mine.py", {"src/mine.py": module}),
        "chdir-and-import": loaded(
            "import os\nos.chdir('src')\nfrom mine import *", {"src/mine.py": module}
        ),
        "run-missing-file": doubted(course.solved(LAB, forward_log_prob="%run mine.py"), "mine.py"),
        "uses-shell-output": doubted(using("assert listing[0]", "listing = !ls"), "shell"),
        "uses-stored-variable": doubted(using("assert K", "%store -r K"), "%store"),
        "uses-missing-file": doubted(using("open('mine.npy')"), "FileNotFoundError"),
        "wrong-after-a-pass": doubted(
            nb.append(using("return 0"), nb.code(f"check({FORWARD})", outputs=passed)),
            "saved check had passed",
        ),
        "half-right-after-a-pass": Case(
            nb.edit(using("if len(words) == 1: exit()"), f"test_{FORWARD}", outputs=passed),
            FULL_MARKS - 2.5,
            doubted={f"test_{FORWARD}"},
        ),
        "plain-error": Case(
            using("log_A[99, 99, 99]", "import os; os.chdir('/content')"),
            WITHOUT_FORWARD,
            flagged=False,
        ),
    }


# These meet a limit, a signal, a link or a file name that only Linux has.
LINUX_ONLY = {
    *("link-to-classmate", "link-to-answers", "segfaults", "starts-threads", "forges-replies"),
    *("fills-memory", "fills-one-file", "nests-folders", "unanswered-with-zone-file"),
    "answers-in-latin-1-name",
}
# Each of these uses up the whole time limit, so they are graded with a short one.
ENDLESS = {
    *("loops-forever", "swallows-interrupt", "sleeps-forever", "loops-on-one-token"),
    *("step-loops-forever", "floods-output"),
}
GROUPS = [file_cases, cell_cases, code_cases, written_cases, elsewhere_cases, kernel_cases]


@dataclass
class Link:
    target: str


def hand_in(course, student, files, earlier=()):
    for number, attempt in enumerate(earlier, start=1):
        folder = course.root / ".nlplab" / "attempts" / LAB / student / f"{number}-by-hand"
        folder.mkdir(parents=True)
        for name, content in attempt.items():
            (folder / name).write_text(
                json.dumps(content) if isinstance(content, dict) else content
            )
    for name, content in ({f"{LAB}.ipynb": files} if "cells" in files else files).items():
        path = course.submit(student, LAB, b"" if isinstance(content, Link) else content, name)
        if isinstance(content, Link):
            path.unlink()
            path.symlink_to(content.target)
