"""Migrating Hive tables to Iceberg."""
