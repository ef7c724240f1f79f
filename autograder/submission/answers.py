"""Find what a student wrote for each answer cell, wherever it has got to."""

from dataclasses import dataclass

from autograder.submission.program import Program


@dataclass(frozen=True)
class Answer:
    text: str  # empty if the handout's placeholder was left as it was
    cells: tuple[int, ...] = ()  # the submitted cells that it came from
    repair: str = ""
    is_lost: bool = False  # neither an answer nor its placeholder could be found


def find_answer(program: Program, place: int) -> Answer:
    """The answer for the handout's cell at this place."""
    handout = program.handout
    name = handout.cells[place].grade_id
    own = [index for index, found in enumerate(program.places) if found == place]
    if name in handout.stubs:
        return _function(program, name, own)

    placeholder = handout.cells[place].source.strip()
    filled = [i for i in own if program.cells[i].source.strip() not in ("", placeholder)]
    if handout.cells[place].kind == "code":
        return Answer(_joined(program, filled), tuple(own), is_lost=not own)

    # Prose that is new, between the question and whatever of the handout comes next, is an answer.
    question = _question(program, place)
    after = {i for start in [*own, *question] for i in _new_prose_after(program, start)}
    strays = sorted(i for i in after if program.cells[i].source.strip() not in ("", placeholder))
    pieces = [_added_to_question(program, place, index) for index in question]
    text = "\n\n".join(filter(None, [*pieces, _joined(program, sorted([*filled, *strays]))]))
    was_moved = text and not filled
    repair = f"{name} was found outside its cell" if was_moved else ""
    if len(filled) > 1:
        repair = f"{name} is in {len(filled)} cells"
    return Answer(text, (*own, *after), repair, is_lost=not (text or own or after))


def _function(program: Program, name: str, own: list[int]) -> Answer:
    steps = program.definitions(name) or [s for s in program.writes(name) if s.cell in own]
    cells = sorted({step.cell for step in steps})
    text = "\n\n".join(dict.fromkeys(program.sources[index] for index in cells))
    repair = ""
    if len(own) > 1:
        repair = f"the cell for {name} appears {len(own)} times"
    elif cells and (len(cells) > 1 or cells != own) and any(c.grade_id for c in program.cells):
        repair = f"{name} was found by its name, in cell {', '.join(str(i + 1) for i in cells)}"
    return Answer(text, (*own, *cells), repair)


def _joined(program: Program, cells: list[int]) -> str:
    return "\n\n".join(dict.fromkeys(program.cells[index].source for index in cells))


def _question(program: Program, place: int) -> list[int]:
    """The submitted cells that hold the question above this answer."""
    asked = program.handout.cells[place - 1]
    if not place or asked.kind != "markdown" or program.handout.marks(place - 1).get("solution"):
        return []
    return [
        index
        for index, cell in enumerate(program.cells)
        if program.places[index] == place - 1 or cell.source.startswith(asked.source.strip())
    ]


def _added_to_question(program: Program, place: int, index: int) -> str:
    """The lines that were typed into the question's own cell, or merged into it."""
    handout = program.handout
    given = {*handout.cells[place - 1].source.split("\n"), handout.cells[place].source.strip()}
    lines = program.cells[index].source.split("\n")
    return "\n".join(line for line in lines if line not in given).strip()


def _new_prose_after(program: Program, start: int) -> list[int]:
    found = []
    for index in range(start + 1, len(program.cells)):
        if program.places[index] is not None:
            break
        if index not in program.sources:
            found.append(index)
    return found
