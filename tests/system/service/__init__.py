"""Tests of `serac serve`."""
