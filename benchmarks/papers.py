"""The papers' jobs, beside the packages that they used."""

import contextlib
import io
from importlib.metadata import version
from pathlib import Path

import numpy as np

from benchmarks.measure import ROOT, Peer, Rows, agreeing, best_of, in_r, soilspec, versus
from soilspec_cli import MBL, PLS
from soilspec_cli.config.load import load_config
from soilspec_cli.datasets.store import Store
from soilspec_cli.evaluation.trial import trials_of
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.lasso.gibbs import sample
from soilspec_cli.models.lasso.steps import OnScores
from soilspec_cli.preprocess.preprocessing import Preprocessing
from soilspec_cli.training.folds import folds_of
from soilspec_cli.training.problem import Shared

CONFIGS = ROOT / "configs"
SIZES = range(120, 811, 30)


def _first_trial(config: str):
    run = load_config(CONFIGS / f"{config}.yaml").runs[0]
    soils = Store().datasets(run)
    return trials_of(run, folds_of(run, soils, 0)[0](), 0, Shared(), soils.kind)[0]


def pls(scratch: Path) -> Rows:
    problem = _first_trial("honghu_dry_pls").problem
    X, y = problem.scans.values, problem.Y[:, 0]
    seconds, model = best_of(lambda: PLS(range(1, 41), cv="loo").fit(X, y), 5)
    for peer in (_ikpls(X, y), in_r("R pls", "pls", X=X, y=y)):
        agreeing(peer, model.cv_rmse_[1:], atol=1e-6)
        yield versus("PLS leave-one-out, 1,566 × 201, 40 components", seconds, peer)


def _ikpls(X: np.ndarray, y: np.ndarray) -> Peer:
    try:
        from ikpls.fast_cross_validation.numpy import PLS as FastCV
    except ImportError:
        return Peer("ikpls", None)

    def validate(algorithm: int) -> np.ndarray:
        model = FastCV(algorithm=algorithm, scale_X=False, scale_Y=False)
        with contextlib.redirect_stdout(io.StringIO()):
            errors = model.cross_validate(
                X, y, 40, np.arange(len(y)), lambda true, fit: (fit - true).ravel(), verbose=0
            )
        return np.sqrt(np.mean(np.square(list(errors.values())), axis=0))

    # The best of three, so its workers have started; algorithm 2 is its faster one here.
    return Peer(f"ikpls {version('ikpls')} fast CV", *best_of(lambda: validate(2)))


def mbl(scratch: Path) -> Rows:
    trial = _first_trial("honghu_dry_pls")
    X, y, new = trial.problem.scans.values, trial.problem.Y[:, 0], trial.tested.values
    for usage in ("none", "predictors"):
        model = MBL(SIZES[0], local="gp", distance_predictors=usage == "predictors")
        seconds, found = best_of(lambda m=model: m.fit(X, y, pool=new).explore(new, SIZES))
        peer = agreeing(
            in_r("resemble", f"mbl_{usage}", X=X, y=y, new=new), found[0][:, -1], atol=1e-4
        )
        distances = "with" if model.distance_predictors else "without"
        yield versus(f"MBL, 60 scans, 24 k, validated, {distances} distances", seconds, peer)
    whole = soilspec("run", CONFIGS / "honghu_table2.yaml", "--out", scratch / "table2")
    yield versus("All of Table 2 and its report, against that one row", whole, peer)


def lasso(scratch: Path) -> Rows:
    problem = _first_trial("veris_epo_bl").problem
    y, counts, scores = problem.Y[:, 0] - problem.Y[:, 0].mean(), np.arange(2, 51), []
    for epo in problem.corrections():
        X = epo.transform(problem.scans.values)
        raw = pls_kernel.fit(X, y, 50).scores(X)
        scores.append(raw / raw.std(axis=0, ddof=1))

    def chains() -> np.ndarray:
        draws = sample(OnScores(scores, np.empty((len(y), 0)), y, counts), counts, 1600, seed=0)
        return sum(draw.sigma2 for sweep, draw in enumerate(draws) if sweep >= 100).ravel() / 1500

    seconds, variances = best_of(chains)
    peer = agreeing(in_r("monomvn", "lasso", X=np.hstack(scores), y=y), variances, rtol=0.03)
    yield versus("Bayesian Lasso, 490 chains of 1,600 sweeps", seconds, peer)
    whole = soilspec("run", CONFIGS / "veris_table3.yaml", "--out", scratch / "table3")
    yield versus("All of Table 3 (4,900 chains) and its report, against those 490", whole, peer)


def preprocessing(scratch: Path) -> Rows:
    run = load_config(CONFIGS / "honghu_dry_pls.yaml").runs[0]
    raw = Store().raw(run.datasets.library[0])
    for name, job, recipe in (
        ("Continuum removal", "hull", [("continuum_removal", {})]),
        ("The Honghu chain", "chain", run.steps),
    ):
        seconds, done = best_of(lambda r=recipe: Preprocessing(r, raw.wavelengths).apply(raw))
        peer = agreeing(in_r("prospectr", job, X=raw.values), done.values[0], atol=1e-9)
        yield versus(f"{name}, 1,566 × 2,151", seconds, peer)
