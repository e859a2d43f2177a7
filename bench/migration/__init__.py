"""Migrates a Hive table in place, with serac and with Spark."""
