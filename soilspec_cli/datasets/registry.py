"""The public datasets that `soilspec fetch` can name."""

from soilspec_cli.datasets.geeves import GEEVES
from soilspec_cli.datasets.limesoda import LIMESODA
from soilspec_cli.datasets.nirsoil import NIRSOIL

PUBLIC = {"geeves": GEEVES, "limesoda": LIMESODA, "nirsoil": NIRSOIL}
