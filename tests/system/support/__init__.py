"""Servers, writers and independent readers that the system tests share."""

# First, so that conda's libstdc++ is loaded. PyArrow would load the system's, too old for SQLite.
import sqlite3  # noqa: F401
