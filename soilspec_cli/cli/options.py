"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Config = Annotated[Path, Argument(help="A YAML config.")]
Configs = Annotated[list[Path], Argument(help="YAML configs.")]
Set = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Change a setting, as in model.components=10."),
]
Files = Annotated[list[str], Argument(help="Files, folders or globs of scans.")]
Unit = Annotated[
    str | None, Option(help="Of tables: reflectance, percent, absorbance or preprocessed.")
]
Pattern = Annotated[
    str | None, Option(help="Fields in file names, as in '{sample_id}_{condition}'.")
]
Read = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Any dataset option, as in columns.sample_id=ID."),
]
Force = Annotated[
    bool, Option("--force", help="Replace files that soilspec did not write. An input never is.")
]
