# For staff, from a checkout: conda env create -f environment.yml && conda activate nlplab
name: nlplab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2,<3
  - matplotlib-base>=3.8,<4
  - pip
  - pip:
      - .
