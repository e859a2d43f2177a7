"""Races a first copy against tools that copy the same files without understanding them."""
