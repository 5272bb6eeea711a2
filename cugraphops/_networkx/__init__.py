"""The NetworkX backend. `import networkx` loads this file and `info.py`, so both stay light."""
