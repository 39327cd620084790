"""Correlation power analysis, which takes its guesses from the analysis of `protect/tailoring`.

`locate` finds where the cipher's values show in a trace. `guesses` says what must be guessed to
predict one, and keeps what has been learnt. `recovery` ranks the guesses, and `attack` runs it all.
"""
