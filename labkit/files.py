"""Where the lab's data files are."""

from pathlib import Path


def data_files(pattern: str) -> list[Path]:
    """The files that match `labkit/data/<pattern>` in the lab you are working on."""
    if found := sorted((Path(__file__).parent / "data").glob(pattern)):
        return found
    # Staff open notebooks all over a course folder, where only release/ has the data.
    here = Path.cwd()
    for course in (here, *here.parents):
        if found := sorted(course.glob(f"release/*/labkit/data/{pattern}")):
            return sorted(found, key=lambda path: path.parents[2].name != here.name)
    raise FileNotFoundError(
        f"labkit/data/{pattern} is missing. Unzip the whole lab again and open the notebook from "
        "that folder. (Staff: `nbgrader generate_assignment` writes it into release/.)"
    )
