"""Bit-parallel traversal, in which a lane of bits is a source or a dataflow fact."""
