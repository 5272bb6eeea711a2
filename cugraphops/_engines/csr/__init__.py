"""Compressed rows: building, sorting and reversing them, and passing them to kernels."""
