site_name: cipherbench
use_directory_urls: false # so that the site also opens from disk
theme:
  font: false
  features: [content.code.copy]
plugins: [search]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
nav:
  - Contents: README.md
  - Start:
      - install.md
      - tutorial.md
  - Guides:
      - guides/library.md
      - guides/felics.md
      - guides/supercop.md
      - guides/pqm4.md
      - guides/board.md
      - guides/leaks.md
      - guides/tune.md
      - guides/python.md
      - guides/ci.md
  - Reference:
      - glossary.md
      - cli.md
      - measurement.md
      - reports.md
      - related-work.md
      - studies.md
      - profiling.md
      - tuning.md
      - records.md
      - limits.md
  - Your code:
      - interfaces.md
      - adding-a-variant.md
      - kinds.md
      - post-quantum.md
      - known-answers.md
      - library-code.md
      - felics.md
      - supercop.md
      - pqm4.md
  - Side channels:
      - leakage.md
      - power.md
      - tailored-masking.md
  - Platforms:
      - accuracy.md
      - simulator.md
      - avr-msp430.md
      - soft-core.md
      - boards.md
      - probes.md
  - Our ciphers:
      - results.md
      - techniques/aeads-hashes.md
      - techniques/aes.md
      - techniques/anubis-khazad.md
      - techniques/curve25519.md
      - techniques/fantomas.md
      - techniques/gift.md
      - techniques/libraries.md
      - techniques/masking.md
      - techniques/other-block-ciphers.md
      - techniques/present.md
  - Development:
      - architecture.md
      - contributing.md
