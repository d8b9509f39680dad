format: jb-book
root: book/index
parts:
  - chapters:
      - file: book/map
  - caption: I. Who sets the price?
    numbered: 1
    chapters:
      - file: notebooks/channel_power
      - file: notebooks/pc
      - file: notebooks/lingam
      - file: notebooks/higher_moments
      - file: notebooks/structural_var
      - file: notebooks/study
      - file: notebooks/bootstrap
  - caption: II. Does pruning help a network?
    numbered: 1
    chapters:
      - file: notebooks/survey_factors
      - file: notebooks/sem
      - file: notebooks/bayesian_network
      - file: notebooks/architecture
      - file: notebooks/removing_nodes
  - caption: III. Do the claims hold?
    numbered: 1
    chapters:
      - file: notebooks/known_truth
      - file: notebooks/price_leadership
      - file: notebooks/accounts
      - file: notebooks/pooled_stores
      - file: notebooks/convergence
      - file: notebooks/discover_confirm_predict
      - file: notebooks/own_data
  - caption: Reference
    chapters:
      - file: book/ledger
      - file: book/data
      - file: book/teaching
      - file: book/glossary
      - file: book/building
      - file: book/commands
      - file: book/survey_command
      - file: book/files
      - file: book/api
      - file: book/benchmarks
      - file: book/references
