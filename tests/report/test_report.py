import itertools
import re
from html.parser import HTMLParser
from itertools import combinations
from pathlib import Path

import matplotlib
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from soilspec_cli import run_experiment
from soilspec_cli.report.figures.canvas import STYLE
from soilspec_cli.report.figures.render import drawings
from soilspec_cli.report.tables import results_table
from tests.project import CHAINS, EPO, cli

CONFIGS = Path(__file__).parents[2] / "configs"
IDS = ["<script>", "007", "1e3", "NA", "Ü-12/b", "=A1", "<b>"]


class Tags(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text(project):
    table, pairs, target = project.tables["validation"], project.tables["pairs"], "<i>$c_{x$ & 5%"
    project.tables["validation"] = table.replace(dict(zip(table["sample_id"], IDS, strict=False)))
    project.tables["pairs"] = pairs.assign(
        sample_id=[*pairs["sample_id"][:-1], "<script>x</script>"]
    )
    for name, table in project.tables.items():
        project.save(name, table.rename(columns={"soc": target}))
    runs = [{"name": "=1+1"}, {"name": r"<script>|\input{x}"}]
    run_experiment(
        project.config(targets=[target], runs=runs, correction=EPO, report=True), project.out
    )
    read = {path.name: path.read_text("utf-8") for path in project.out.glob("*.*")}
    page = Tags(read["report.html"])
    assert not {"script", "i"} & set(page.tags)
    assert all(
        text in page.text for text in ("left out: <script>x</script>", runs[1]["name"], target)
    )
    assert page.links
    assert all(link.startswith("data:image/png") for link in page.links)
    ids = pd.read_csv(project.out / "predictions.csv", dtype=str, keep_default_na=False)[
        "sample_id"
    ]
    assert ids[:7].tolist() == ["'=A1" if name == "=A1" else name for name in IDS]
    assert "\n'=1+1," in read["table.csv"]
    assert (
        r"\textless{}script\textgreater{}\textbar{}\textbackslash{}input\{x\}" in read["table.tex"]
    )
    assert r"\$c\_\{x\$ \& 5\%" in read["table.tex"]
    assert r"| \<script\>\|\\input{x} |" in read["table.md"]


def test_findings_can_hold_fail_or_be_undecided(project):
    runs = [
        {"name": "dry", "test_on": "dry"},
        {"name": "none"},
        {"name": "epo", "correction": EPO},
        {"name": "twin", "correction": EPO, "model": {"type": "pls", "cv": 10}},
        {"name": "narrow", "preprocessing": [{"trim": [2200, 2400]}]},
    ]
    claims = {
        "holds": [
            {"better": "dry", "than": "none", "times": 1.5},
            {"better": "epo", "than": "none", "towards": "dry"},
            {"same_vip": ["epo", "twin"]},
        ],
        "does not hold": [{"better": "none", "than": "epo"}, {"same_vip": ["dry", "narrow"]}],
        "too close to tell": [{"better": "twin", "than": "epo"}],
    }
    result = project.run(
        report=True,
        runs=runs,
        findings=[f | {"claim": c} for c, found in claims.items() for f in found],
    )
    verdicts, rmse = result.exhibits.verdicts, result.metrics.set_index("run")["rmse"]
    assert len(verdicts) == 6
    assert [verdict.outcome for verdict in verdicts] == [verdict.claim for verdict in verdicts]
    assert verdicts[0].value == pytest.approx(rmse["none"] / rmse["dry"])


def test_repeats_give_a_pooled_error_and_an_sd(project):
    result = project.run(split={"validation": 10, "repeats": 3}, published={"soc": {"rmse": 0.5}})
    table, rmse = results_table(result), result.metrics["rmse"]
    assert table.numbers.loc[0, ["RMSE", "RMSE SD", "Published RMSE"]].tolist() == pytest.approx(
        [(rmse**2).mean() ** 0.5, rmse.std(), 0.5]
    )
    assert re.fullmatch(r"[\d.]+ ± [\d.]+", table.text["RMSE"][0])
    assert any("from other data" in note for note in table.notes)


def labels_of(figure):
    found = [text for legend in figure.legends for text in legend.get_texts()]
    for ax in figure.axes:
        assert re.search(r"\(.+|÷", ax.get_ylabel()), "a unit on every axis"
        found += [ax._left_title, ax.xaxis.label, ax.yaxis.label]
        for axis in (ax.xaxis, ax.yaxis):
            low, high = sorted(axis.get_view_interval())
            found += [
                tick.label1 for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high
            ]
    return [(text.get_text(), text.get_window_extent()) for text in found if text.get_text()]


def assert_legible(result):
    names = set()
    with matplotlib.rc_context(STYLE):
        for drawn in itertools.chain(*drawings(result, result.exhibits)):
            FigureCanvasAgg(drawn.figure).draw()
            labels, page = labels_of(drawn.figure), drawn.figure.bbox
            clipped = [
                text
                for text, box in labels
                if not (page.contains(*box.min) and page.contains(*box.max))
            ]
            overlapping = [
                (a, b)
                for (a, one), (b, other) in combinations(labels, 2)
                if one.padded(-1).overlaps(other)
            ]
            assert (clipped, overlapping) == ([], []), drawn.name
            names.add(drawn.name)
    return names


@pytest.mark.parametrize(
    ("config", "rows", "own"), [("honghu_table2", 8, "wilks"), ("veris_table3", 35, "profiles_soc")]
)
def test_the_papers_tables_and_figures(config, rows, own):
    result = run_experiment(CONFIGS / f"{config}.yaml")
    table = results_table(result)
    assert len(table.text) == rows
    assert table.numbers[list(table.published.values())].notna().all(axis=None)
    assert "simulated" in table.title
    wanted = {"moisture", "mean_spectra", "pca", "projection", "corrected_spectra", "vip", "tuning"}
    assert assert_legible(result) >= wanted | {own, "observed_predicted_soc"}


@pytest.mark.parametrize("chain", CHAINS)
def test_every_chain_draws_legibly_under_a_long_name(project, chain):
    result = project.run(
        **CHAINS[chain], report=True, name="a run with a rather long and tiresome name " * 2
    )
    assert "observed_predicted_soc" in assert_legible(result)


@pytest.mark.parametrize("chain", ["pls", "spiked"])
def test_a_lone_corrected_run_stands_beside_its_baselines(project, chain):
    split = {"validation": 10, "repeats": 2}
    config = project.config(**CHAINS[chain], split=split, report=True)
    shown = cli("run", config, "--out", project.out).stdout.split("For comparison")[1]
    page = (project.out / "report.html").read_text("utf-8").split("For comparison")[1]
    for test_on in ("moist", "dry"):
        expected = results_table(project.run(split=split, test_on=test_on)).text["RMSE"][0]
        assert expected.split()[0] in shown
        assert f">{expected.split()[0]}<" in page
    assert pd.read_csv(project.out / "metrics.csv")["run"].tolist() == ["test"] * 2


def test_baselines_are_those_that_the_data_allows(project):
    project.save("validation", project.tables["validation"][20:])
    found = project.run(**CHAINS["auto"], report=True).baselines
    plain = project.run(model="auto", datasets=project.datasets(pairs=None), report=True)
    assert found.to_dict("list") == {"No correction": [pytest.approx(plain.metrics["rmse"][0])]}
    assert plain.baselines is None


def test_what_the_simulator_was_set_to_is_marked_only_on_simulated_soils(project):
    runs = [
        {"name": "dry", "test_on": "dry", "simulator_input": True},
        {"name": "none", "simulator_input": True},
        {"name": "epo", "correction": EPO},
    ]
    findings = [{"claim": name, "better": name, "than": "none"} for name in ("dry", "epo")]
    library = project.tables["library"]
    for prefix, outcome, mark in (("L", "holds", ""), ("SIM-A0", "built in", " †")):
        project.save(
            "library", library.assign(sample_id=library["sample_id"].str.replace("L", prefix))
        )
        result = project.run(runs=runs, findings=findings, report=True)
        assert [verdict.outcome for verdict in result.exhibits.verdicts] == [outcome, "holds"]
        assert results_table(result).text["Run"].tolist() == ["dry", "none", "epo"]
        assert results_table(result).text["Target"].tolist() == [f"soc{mark}", f"soc{mark}", "soc"]
