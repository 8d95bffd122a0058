"""Running experiments and scoring them: runs, sweeps and checks."""
