"""The checkout is a course too. Its handouts are in labs/."""

from autograder.plugin import install

c = get_config()
install(c)

c.CourseDirectory.course_id = "nlplab"
c.CourseDirectory.source_directory = "labs"
