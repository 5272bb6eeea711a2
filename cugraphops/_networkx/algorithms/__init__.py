"""NetworkX's functions under their own names and signatures, each returning a `Plan`."""
