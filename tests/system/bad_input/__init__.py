"""Input that is too large, leads astray, or is merely awkward."""
