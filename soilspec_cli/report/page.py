"""report.html: one page that needs nothing else."""

import re
from base64 import b64encode
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from soilspec_cli.common.errors import some
from soilspec_cli.io.write import write_csv
from soilspec_cli.report.comparison import further_tables
from soilspec_cli.report.figures.render import draw_figures, drawings
from soilspec_cli.report.methods import SOURCES, methods
from soilspec_cli.report.records import Exhibits, Result
from soilspec_cli.report.statistics import statistics
from soilspec_cli.report.tables import ResultsTable

MOST_FILES = 20
FIRST = ("name", "datasets", "split", "preprocessing")


def write_report(result: Result, exhibits: Exhibits, table: ResultsTable, folder: Path) -> None:
    described = statistics(exhibits.soils, result.metrics["target"].unique())
    write_csv([described.assign(Data=result.data)], folder / "statistics.csv")
    paragraph = methods(result.experiment, exhibits.methods)
    files = {Path(name).name: None for name in result.inputs}
    write_page(
        "page.html",
        folder / "report.html",
        title=table.title,
        result=result,
        table=table,
        further=[table for tables in further_tables(result).values() for table in tables],
        cross_validated=any(run.folds for run in result.experiment.runs),
        files=some(files, MOST_FILES),
        verdicts=exhibits.verdicts,
        statistics=described.map(
            lambda v: f"{v:.3g}".replace("nan", "") if isinstance(v, float) else v
        ),
        pictures=draw_figures(drawings(result, exhibits), folder / "figures", result.simulated),
        methods=paragraph,
        sources=SOURCES if re.search(r"\[[12](, 2)?\]", paragraph) else [],
        settings=yaml.safe_dump(
            _settings(result), sort_keys=False, allow_unicode=True, default_flow_style=None
        ),
    )


def write_page(template: str, path: Path, **values: object) -> None:
    templates = Environment(
        loader=PackageLoader("soilspec_cli.report", "."), autoescape=True, undefined=StrictUndefined
    )
    templates.filters["embedded"] = lambda path: b64encode(path.read_bytes()).decode()
    path.write_text(templates.get_template(template).render(**values), "utf-8")


def _settings(result: Result) -> dict[str, object]:
    """What the runs share, once, and then how each differs."""
    runs = [
        run.model_dump(mode="json", exclude_defaults=True, exclude={"published"})
        for run in result.experiment.runs
    ]
    runs = [{key: run[key] for key in FIRST if key in run} | run for run in runs]
    shared = {
        key: value for key, value in runs[0].items() if all(run.get(key) == value for run in runs)
    }
    own = [{key: value for key, value in run.items() if key not in shared} for run in runs]
    return shared | ({"runs": own} if len(runs) > 1 else {})
