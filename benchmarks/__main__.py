"""Print the benchmark table as Markdown."""

import compileall
import logging
import platform
import sys
import tempfile
from pathlib import Path

from joblib import cpu_count
from threadpoolctl import threadpool_info

from benchmarks import commands, growth, papers, rivals, scale
from benchmarks.measure import ROOT

SECTIONS = {
    section.__name__: section
    for section in (
        *(papers.pls, papers.mbl, papers.lasso, papers.preprocessing),
        *(rivals.cubist, rivals.selection, commands.startup, commands.sweep, commands.folds),
        *(scale.reading, scale.predict, scale.large_mbl, scale.large_auto, scale.large_library),
        growth.growth,  # only if it is asked for
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No section {', '.join(unknown)}. Choose from: {', '.join(SECTIONS)}.")
    logging.disable(logging.WARNING)
    compileall.compile_dir(ROOT / "soilspec_cli", quiet=1)  # as installing does, and did for peers
    blas = next(library for library in threadpool_info() if library["user_api"] == "blas")
    print(
        f"{cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, ", end=""
    )
    print(f"{blas['internal_api']} {blas['version']} ({blas.get('architecture')})\n")
    print("| Job | soilspec | Against | Ratio |\n|---|---|---|--:|")
    for name in sys.argv[1:] or list(SECTIONS)[:-1]:
        with tempfile.TemporaryDirectory() as scratch:
            for row in SECTIONS[name](Path(scratch)):
                cells = (row.job, row.ours, row.against, row.result)
                print(f"| {' | '.join(cells)} |", flush=True)
