"""Measures the service: its lag, idle CPU, memory and slowest API page."""
