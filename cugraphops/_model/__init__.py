"""What callers build and keep: `Graph` with its views and names, `BitTensor`, the operators."""
