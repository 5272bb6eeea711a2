"""The public searches and dataflow, which check their arguments and call the engines."""
