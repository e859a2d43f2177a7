"""Real catalogs and stores for tests: one module per server, each a context manager."""
