"""How a first copy speeds up with a second Spark worker."""
