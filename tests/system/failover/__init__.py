"""Failover groups and their Iceberg REST endpoint."""
