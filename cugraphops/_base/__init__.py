"""What every layer uses: errors, locks, caches, counters and plain records."""
