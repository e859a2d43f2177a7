"""How long a failover keeps writers waiting."""
