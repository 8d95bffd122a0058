#!/bin/sh
# Install the lower bound of every dependency in a clean environment, and run the tests of the
# readers, models, runs and figures there.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
sed -n '/^dependencies = \[/,/^\]/s/^ *"\(.*\)>=\(.*\)",$/\1==\2/p' pyproject.toml > "$scratch/lowest.txt"
test -s "$scratch/lowest.txt"
"${PYTHON:-python3}" -m venv "$scratch/env"
"$scratch/env/bin/python" -m pip install --quiet --requirement "$scratch/lowest.txt" . \
    openpyxl pytest pytest-xdist
SOILSPEC_TEST_DATA= "$scratch/env/bin/python" -m pytest --quiet --numprocesses auto \
    -p no:cacheprovider -W ignore::DeprecationWarning \
    tests/io tests/preprocess tests/correction tests/evaluation tests/predictor \
    tests/cli/test_run.py tests/faults/test_numbers.py tests/faults/test_lost_data.py
