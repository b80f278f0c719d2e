"""`python -m aicore_sim` is the `aicore-sim` command."""

from aicore_sim.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
