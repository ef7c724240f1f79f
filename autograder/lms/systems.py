"""Every LMS that we know, and which of them a download or a sheet is from."""

from autograder.errors import UserError
from autograder.lms import blackboard, brightspace, canvas, moodle, plain
from autograder.lms.download import Listing, inside, is_folder
from autograder.lms.sheet import Line, Sheet
from autograder.lms.system import Claim, Layout, System

# Canvas's file names are the least distinctive, so they come last.
SYSTEMS = [moodle.SYSTEM, blackboard.SYSTEM, brightspace.SYSTEM, canvas.SYSTEM]
BY_NAME = {system.name.lower(): system for system in [*SYSTEMS, plain.SYSTEM]}
MAX_TITLE_LINES = 10


def recognise_download(
    listing: Listing, lab: str, name: str = ""
) -> tuple[System, Listing, dict[str, Claim]]:
    """The LMS, the listing without any folder around it all, and whose each name in it is."""
    if name and name.lower() not in BY_NAME:
        raise UserError(f"--lms must be one of {', '.join(BY_NAME)}.")
    chosen = BY_NAME.get(name.lower())
    outer = None  # a lone folder that may be one student's, if no LMS's names are inside it
    while True:
        for system in SYSTEMS:
            claims = system.read_download(listing, lab) if chosen in (None, system) else {}
            if claims and (chosen or not _is_chance(system, claims, listing)):
                return system, listing, claims
        if len(listing) != 1 or not is_folder(*listing.values()):
            system, listing = chosen or plain.SYSTEM, outer or listing
            return system, listing, system.read_download(listing, lab)
        if not outer and plain.is_one_student(listing, lab):
            outer = listing
        listing = inside(*listing.values())


def _is_chance(system: System, claims: dict[str, Claim], listing: Listing) -> bool:
    """Canvas's pattern is just two numbers in a row, so most of the work must follow it."""
    others = {name: files for name, files in listing.items() if name not in claims}
    return system is canvas.SYSTEM and len(claims) <= sum(
        name.lower().endswith(".ipynb") or is_folder(files) for name, files in others.items()
    )


def recognise_sheet(sheet: Sheet) -> tuple[System, Line, Layout]:
    """The LMS, the header and the layout."""
    start = sheet.lines[:MAX_TITLE_LINES]
    for systems in (SYSTEMS, [plain.SYSTEM]):
        for position, header in enumerate(start):
            for system in systems:
                if layout := system.read_sheet(header, sheet.lines[position + 1 :]):
                    return system, header, layout
    raise UserError(
        f"{sheet.name} doesn't look like a grade sheet: no header in its first {MAX_TITLE_LINES} "
        "lines has a column for students (such as Username, ID, Email or Name) and one for grades."
    )
