# What builds, lints and tests the console.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=24.16.0
