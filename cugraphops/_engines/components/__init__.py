"""Weak and strong components, and spanning forests."""
