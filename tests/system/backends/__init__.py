"""Every catalog and every store, against the servers in tests/servers."""
