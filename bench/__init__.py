"""Measures serac against its rivals. docs/benchmarks.md describes the method."""

# First, so that conda's libstdc++ is loaded. PyArrow would load the system's, too old for SQLite.
import sqlite3  # noqa: F401
