"""Finds how many key bits an attacker must guess to predict each instruction of a block cipher.

`unroll` turns the cipher's C into a circuit. `target` chooses the key bits that an attacker would
guess. `sides` finds which of them each value depends on, from the input and from the output.
`forms` and `rank` find how few XORs of key bits would do instead. `resistance` takes the smaller
count, and decides what to mask. docs/tailored-masking.md describes the method, and cites the paper
that these modules refer to.
"""
