"""The documentation site. Its sources are the README, the manual's pages and the docstrings."""

project = "cugraphops"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/site/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**"]
html_theme = "furo"
html_show_copyright = False
default_role = "code"
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_use_rtype = False
