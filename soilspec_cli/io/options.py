"""What a user can say about how to read a dataset."""

from pathlib import Path
from typing import Annotated, Literal, Self, TypeAlias

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from soilspec_cli.common.settings import Positive, Settings, as_list
from soilspec_cli.data.grid import Axis
from soilspec_cli.data.scans import Check

FileUnit: TypeAlias = Literal["reflectance", "percent", "absorbance", "preprocessed"]
ONE_OR_MORE = BeforeValidator(as_list, json_schema_input_type=list[str | float] | str | float)


class ReadOptions(Settings):
    """The keys of a dataset in a config, and the keywords of `read_spectra`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    unit: FileUnit | None = Field(
        default=None,
        description="What a table's values are: reflectance (0 to 1), percent, absorbance "
        "(log10 1/R), or preprocessed. Required for tables; instrument files state their own.",
    )
    axis: Axis | None = Field(
        default=None,
        description="What a table's band headers are: nm, um, or wavenumber (1/cm). "
        "By default inferred from their range.",
    )
    band_prefix: str | None = Field(
        default=None,
        description="The text ahead of the number in the band headers, such as scan_visnir. "
        "Needed only where a table has two sets of bands.",
    )
    columns: dict[str, str] = Field(
        default_factory=dict,
        description="Our name for a column, then its header in the scan, lab or horizon table, "
        "such as {sample_id: Batch_Labid, soc: ORGC}.",
    )
    condition: str | None = Field(
        default=None, description="The condition of scans that have none, such as dry."
    )
    conditions: dict[str, str] = Field(
        default_factory=dict,
        description="A label in the file, then the condition that it means, such as {AD: dry}.",
    )
    missing: Annotated[list[str], ONE_OR_MORE] = Field(
        default_factory=list, description="The file's own codes for no value, such as [-7, n.d.]."
    )
    factor: dict[str, Positive] = Field(
        default_factory=dict,
        description="What to multiply a lab column by, such as {soc: 0.1} for g/kg to %.",
    )
    trust: Annotated[list[Check], ONE_OR_MORE] = Field(
        default_factory=list, description="The checks to pass over, for data that you are sure of."
    )
    pattern: str | None = Field(
        default=None,
        description="Takes fields from file names, or from the scan names in a table, "
        "such as '{sample_id}_{condition}_{replicate}'.",
    )
    lab: Path | None = Field(
        default=None, description="A table of lab values, joined to the scans by sample_id."
    )
    index: Path | None = Field(
        default=None,
        description="A table with a row for each scan file: its `file`, sample_id, condition, "
        "moisture and lab values.",
    )
    leave_out: Annotated[list[str], ONE_OR_MORE] = Field(
        default_factory=list, description="The sample_ids to drop, such as [S012, S040]."
    )
    average: bool = Field(
        default=False, description="Average the scans that share a sample_id and a condition."
    )
    horizons: Path | None = Field(
        default=None,
        description="A table of sample_id, profile, top_cm and bottom_cm. Probe scans, each with "
        "a profile and a depth_cm, are averaged over these horizons.",
    )
    sheet: str | None = Field(
        default=None, description="The workbook sheet with the scans, where several hold data."
    )
    lab_sheet: str | None = Field(
        default=None,
        description="The sheet with the lab, index or horizon table, where several hold data.",
    )
    encoding: str | None = Field(
        default=None,
        description="The encoding of text tables, such as cp1250. By default it is detected.",
    )
    separator: Literal[",", ";", "\t", "|", " "] | None = Field(
        default=None, description="What separates the cells of text tables. By default detected."
    )
    decimal: Literal[".", ","] | None = Field(
        default=None,
        description="The decimal mark of text tables; the other mark then groups thousands. "
        "By default it is taken from their numbers.",
    )

    @model_validator(mode="after")
    def _named_one_way(self) -> Self:
        if self.index and self.pattern:
            raise ValueError("index and pattern both name the scans. Keep one")
        return self

    @property
    def tables(self) -> list[Path]:
        """Those that say something of the scans."""
        return [table for table in (self.index, self.lab, self.horizons) if table]

    @field_validator("encoding")
    @classmethod
    def _is_an_encoding(cls, encoding: str | None) -> str | None:
        try:
            "text".encode(encoding or "utf-8")
        except LookupError:
            raise ValueError(f"'{encoding}' is not an encoding such as utf-8 or cp1252") from None
        return encoding
