"""Measures a stream from PostgreSQL against COPY and pg_recvlogical."""
