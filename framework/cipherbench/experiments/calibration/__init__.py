"""`cipherbench calibrate`, which times the same code on a board and in its model."""
