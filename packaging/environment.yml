# The tools that make the packages.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11.17
  - patchelf=0.19.2
  - rattler-build=0.63.0
  # The tests try the completions in these.
  - fish=4.6.0
  - zsh=5.9
