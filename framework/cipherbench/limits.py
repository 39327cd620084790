"""Sizes beyond which input is refused. Each is well above real use; docs/limits.md lists them."""

TEXT_FILE_BYTES = 16 * 2**20  # a manifest, study, vector file or source file
MESSAGE_BYTES = 2**20
ROUND_KEY_BYTES = 2**20
RANDOM_BYTES = 2**26  # of one call of a masked variant
SHARES = 32
BLOCK_BITS = 4096
KEY_BITS = 4096
PUBLIC_KEY_BYTES = 2**22  # and any other part of a KEM or a signature scheme
INPUTS = 10_000  # of one cell
SLOW_REFERENCE_SECONDS = 600.0  # for a KEM or a signature scheme on the host
PARALLEL_BLOCKS = 4096
PARAMETER_VALUES = 1024  # in one --param or --set
UNROLLED_INSTRUCTIONS = 2_000_000  # in one function that `analyze` or `protect` follows
TABLE_INDEX_BITS = 12  # of a secret table index in such a function
POWER_PATH_INSTRUCTIONS = 2**25  # of a call that `leak power` follows
POWER_SAMPLES = 2**23  # of one trace
ALL_PAIRS_SAMPLES = 3000  # that vary; with more, only samples near each other are paired
CORRELATIONS = 2**28  # of a cipher's values with the samples of a trace
TRACE_FILE_BYTES = 2**34
TRIALS = 10_000  # of one search
CELLS = 1_000_000
FIRMWARE_NOISE_BYTES = 2**16  # firmware output that is not part of a reply
TOOL_SECONDS = 300  # one run of a compiler or linker
ATTEMPTS = 3  # for each cell, when a board, its loader or a connection fails
CELL_SECONDS = 30.0  # the default of --timeout
CACHE_BYTES = 2 * 2**30  # the default of CIPHERBENCH_CACHE_BYTES
