name: cipherbench
description: Measures a pull request's ciphers against its base, and fails on a regression.
inputs:
  variants:
    description: The folders to measure, from the repository's root, with spaces between them.
    default: .
  options:
    description: Options for `cipherbench run`, quoted as in a shell.
    default: -p cortex-m4
  gate:
    description: Options for `cipherbench compare` that say what fails.
    default: --fail-over 1
  base:
    description: The commit to compare with.
    default: ${{ github.event.pull_request.base.sha || github.event.before }}
  packages:
    description: The Debian or Ubuntu packages that the platforms need.
    default: gcc-arm-none-eabi libnewlib-arm-none-eabi
runs:
  using: composite
  steps:
    - shell: bash
      env:
        PACKAGES: ${{ inputs.packages }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    - shell: bash
      env:
        VARIANTS: ${{ inputs.variants }}
        OPTIONS: ${{ inputs.options }}
        GATE: ${{ inputs.gate }}
        BASE: ${{ inputs.base }}
      run: PATH="$RUNNER_TEMP/cipherbench/bin:$PATH" "$GITHUB_ACTION_PATH/action/compare"
