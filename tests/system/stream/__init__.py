"""Streams from PostgreSQL, directly and through Debezium and Kafka."""
