"""Dataset options given on the command line."""

from collections.abc import Sequence

from soilspec_cli.common.errors import InputError
from soilspec_cli.config.tree import Section, assign
from soilspec_cli.io.options import ReadOptions


def read_options(assignments: Sequence[str], **flags: str | None) -> ReadOptions:
    """`assignments` are `KEY=VALUE` texts; `flags` are options that have a flag of their own."""
    tree = Section()
    for text in assignments:
        key, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set {text}: write KEY=VALUE, such as average=true.")
        tree = assign(tree, key.split("."), value, f"--set {text}")
    return ReadOptions.given_to(
        "options", tree | {name: value for name, value in flags.items() if value}
    )
