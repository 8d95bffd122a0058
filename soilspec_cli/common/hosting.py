"""Whether the process is the `soilspec` command's own, or a program's that imports the package."""

from dataclasses import dataclass


@dataclass
class Hosting:
    is_command: bool = False


HOSTING = Hosting()
