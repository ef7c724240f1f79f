"""Where the lab's data files are."""

from pathlib import Path


def data_file(name: str) -> Path:
    """The file `labkit/data/<name>` of the lab you are working on."""
    here = Path.cwd()
    folders = [Path(__file__).parent / "data"]
    # Staff open notebooks all over a course folder, where only release/ has the data.
    for course in (here, *here.parents):
        folders += [course / "release" / here.name / "labkit" / "data"]
        folders += sorted(course.glob("release/*/labkit/data"))
    for folder in folders:
        if (folder / name).is_file():
            return folder / name
    raise FileNotFoundError(
        f"labkit/data/{name} is missing. Unzip the whole lab again and open the notebook from "
        "that folder. (Staff: `nbgrader generate_assignment` writes it into release/.)"
    )
