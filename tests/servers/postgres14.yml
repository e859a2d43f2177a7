# The oldest PostgreSQL from which serac streams.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - postgresql=14.23
