# All that a student needs: conda env create -f environment.yml && conda activate nlp-lab
name: nlp-lab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - numpy>=2
  - matplotlib-base>=3.8
  - jupyterlab>=4
