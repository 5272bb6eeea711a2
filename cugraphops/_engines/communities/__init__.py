"""The steps of the Leiden method: moving nodes, and joining them."""
