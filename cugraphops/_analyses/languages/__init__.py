"""Paths that spell a language: from text to rules, to automata, to their product with a graph."""
