"""The RISC-V cores that run from their RTL, their test bench, and its build with Verilator."""
