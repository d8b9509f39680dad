# From the project's folder: conda env create -f environment.yml
# Binder reads this file too. The lock holds JupyterLab and jupyterlab-myst.
name: retailcausal
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      - -r requirements.lock
      - -e .
