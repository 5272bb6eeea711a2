"""Arrays on any backend: taking them from callers, checking, packing and batching them."""
