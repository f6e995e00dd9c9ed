"""What ./dev runs. Tests and benchmarks import the same launchers."""
