"""The manual's commands work, and it names every option."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from soilspec_cli.common.settings import settings_of
from soilspec_cli.config import schema
from soilspec_cli.config.load import KEYS
from soilspec_cli.correction.registry import CORRECTIONS
from soilspec_cli.models.registry import MODELS
from soilspec_cli.preprocess.registry import STEPS
from tests.io.asd_writer import write_asd
from tests.project import cli, scan_table

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def write_a_users_files():
    grid = np.arange(350.0, 2501)
    library, pairs = (
        scan_table("L", 60, 0, ["dry"], grid),
        scan_table("S", 28, 1, ["dry", "wet"], grid),
    )
    names = {"sample_id": "Sample", "soc": "OC"}
    library[list(names)].rename(columns=names).assign(Field=library.index // 10).join(
        100 * library.iloc[:, 8:]
    ).to_csv("library.csv", index=False)
    ids = {"id.layer_uuid_txt": [f"{n * 7919:032x}" for n in library.index]}
    bands = library.iloc[:, 8::2].add_prefix("scan_visnir.").add_suffix("_ref")
    pd.DataFrame(ids).join(bands).to_csv("visnir.csv.gz", index=False)
    pd.DataFrame(ids | {"oc_usda.c729_w.pct": library["soc"]})[::-1].to_csv(
        "soillab.csv.gz", index=False
    )
    mir = -np.log10(library.iloc[:, 8 : 8 + 1750]).iloc[:, ::-1] + (np.arange(1750) > 150) / 2
    mir.columns = np.round(4000 - 1.93 * np.arange(1750), 1)
    library[list(names)].rename(columns=names).join(mir).to_csv("mir.csv", index=False)
    farm = scan_table("F", 50, 2, ["wet"], grid[50::5]).rename(columns=names)
    farm[["Sample"]].join(100 * farm.iloc[:, 8:]).to_csv("farm.csv", index=False)
    farm[["Sample", "OC"]][:20].to_csv("farm_lab.csv", index=False)
    pairs[list(names)][:28].rename(columns=names).to_excel("pairs_lab.xlsx", index=False)
    Path("pairs").mkdir()
    Path("survey").mkdir()
    for _, row in pairs.iterrows():
        for replicate in (1, 2):
            write_asd(
                Path(f"pairs/{row['sample_id']}_{row['condition']}_{replicate}.asd"),
                row.iloc[8:].to_numpy(float),
            )
    write_asd(Path("survey/F001.asd"), pairs.iloc[-1, 8:].to_numpy(float))


@pytest.mark.parametrize("pages", ["../README", "library", "mir", "site", "moist python", "runs"])
def test_the_commands_run(pages, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if pages == "runs":
        cli("init")
    else:
        write_a_users_files()
    text, ran = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in pages.split()), 0
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        elif language == "yaml":
            Path(block.split()[1]).write_text(block, "utf-8")
        for line in re.findall(r"^soilspec (.*)", block, re.MULTILINE):
            done = cli(*shlex.split(line, comments=True))
            assert done.exit_code == 0, f"{line}\n{done.stderr}"
            ran += 1
    assert ran >= 2


def test_every_option_is_documented():
    words = set(
        re.findall(
            r"\w+",
            " ".join(
                re.findall(
                    r"`(.*?)`",
                    "".join(
                        (ROOT / "docs" / name).read_text("utf-8")
                        for name in ("config.md", "formats.md")
                    ),
                )
            ),
        )
    )
    estimators = STEPS | CORRECTIONS | MODELS
    forms = [schema.Part, schema.DatasetFiles, schema.Split, schema.Spiking, schema.Finding]
    forms += map(settings_of, estimators.values())
    assert {
        *KEYS,
        *estimators,
        *(name for form in forms for name in form.model_fields),
    } - words == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w-]", "", name.lower().replace(" ", "-")) for name in headings
            ]
