"""Named queries on a program's graph, and their findings in the forms that a build needs."""
