"""The Bayesian Lasso estimator."""

from collections.abc import Sequence
from contextlib import nullcontext
from itertools import islice
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field
from scipy.special import ndtri

from soilspec_cli.common.arrays import Array
from soilspec_cli.common.errors import InputError
from soilspec_cli.common.notes import collecting, log
from soilspec_cli.common.settings import Candidates, Whole, checked, counts_or
from soilspec_cli.common.threads import blocks, thread_map
from soilspec_cli.models import pls_kernel
from soilspec_cli.models.base import Model, Posterior, Takes
from soilspec_cli.models.lasso.covariates import Covariates
from soilspec_cli.models.lasso.diagnostics import LEAST_EFFECTIVE, MOST_RHAT, diagnose
from soilspec_cli.models.lasso.gibbs import sample
from soilspec_cli.models.lasso.stand_in import ComponentPath
from soilspec_cli.models.lasso.steps import OnBands, OnScores
from soilspec_cli.models.pls import PLS
from soilspec_cli.models.transforms import Transform, TransformName

DEFAULT_COMPONENTS = tuple(range(2, 51))  # the Veris paper's
LEAST_KEPT = 20
QUICK_DRAWS, CURVE_DRAWS = 300, 150
BLOCK_VALUES = 200_000


class BayesianLasso(Model):
    """The Bayesian Lasso on PLS scores of unit SD, or directly on the standardised bands.

    Parameters
    ----------
    components : int, sequence of int or "bands", default 2 to 50
        From a range, `fit` takes the count at which PLS cross-validates best.
    draws, burn_in : Gibbs sweeps in all, and how many of the first are dropped.

    Attributes
    ----------
    components_ : int or "bands"
    draws_ : of shape (kept draws, covariate columns + predictors), per SD of each
    sigma2_, lambda2_ : of shape (kept draws,)
    rhat_, effective_size_ : the worst among the coefficients, σ² and λ²

    References
    ----------
    Park and Casella (2008), Journal of the American Statistical Association 103, 681-686.

    Examples
    --------
    >>> X = np.random.default_rng(0).random((200, 3))
    >>> BayesianLasso(components=3).fit(X, X @ [1, 2, 3]).predict([[0.5, 0.5, 0.5]]).round(2)
    array([3.])
    """

    takes = Takes(covariates=True)
    label = "PLS-BL"
    tolerance = 1e-3  # the sampler works in single precision, and rounding can change a draw
    stored_kinds: ClassVar = {"covariates": Covariates}
    stored = ("transform_", "covariates_", "x_mean_", "axes_", "y_mean_", "draws_", "noise_")

    def __init__(
        self,
        components: Annotated[Candidates | str, counts_or("bands")] = None,
        draws: Annotated[int, Field(le=200_000)] = 1600,
        burn_in: Whole = 100,
        *,
        target_transform: TransformName = "none",
        seed: int = 0,
    ) -> None:
        self.components = components
        self.draws = draws
        self.burn_in = burn_in
        self.target_transform = target_transform
        self.seed = seed

    @staticmethod
    def check_together(settings: Any) -> None:
        if settings.draws - settings.burn_in < LEAST_KEPT:
            raise InputError(f"draws must exceed burn_in by at least {LEAST_KEPT}.")
        if isinstance(settings.components, tuple) and settings.components[0] < 1:
            raise InputError("the Lasso needs at least 1 component.")

    def stand_in(self, groups: int) -> ComponentPath | None:
        asked = checked(self).components
        if asked == "bands":
            return None
        counts = asked or DEFAULT_COMPONENTS
        return ComponentPath(counts, bool(asked), _cv(groups), self.target_transform, self.seed)

    def fit(self, X: Any, y: Any, groups: Any = None, covariates: Any = None) -> Self:
        """`covariates` is a DataFrame; its columns that are not numeric are categories."""
        X, z = self._training(X, y)
        self.covariates_ = Covariates.fitted(covariates, len(z))
        extra = self.covariates_.encode(covariates, len(z))
        self.x_mean_, self.y_mean_, scale = X.mean(axis=0), float(z.mean()), z.std(ddof=1)
        standard = (z - self.y_mean_) / scale  # the posterior scales with y
        step: OnBands | OnScores
        if (settings := checked(self)).components == "bands":
            self.components_: int | str = "bands"
            sd = X.std(axis=0, ddof=1)
            self.axes_ = 1 / np.where(sd > 1e-12 * np.abs(X).max(), sd, np.inf)
            step = OnBands(self._design(X, covariates), standard, self.seed)
        else:
            soils = len(z) if groups is None else len(set(groups))
            counts = settings.components or DEFAULT_COMPONENTS
            with collecting() if self.components is None else nullcontext():  # none were asked for
                pls = PLS(counts, _cv(soils), seed=self.seed).fit(X, z, groups=groups)
            self.components_ = count = max(1, pls.components_)
            self.axes_ = _unit_axes(pls.fit_, len(z))[:, :count]
            step = OnScores([(X - self.x_mean_) @ self.axes_], extra, standard, np.array([count]))
        sizes = np.array([extra.shape[1] + self.axes_.shape[-1]])
        kept = list(sample(step, sizes, settings.draws, self.seed))[settings.burn_in :]
        beta, sigma2, lambda2 = (
            np.array(part, float)[..., 0, 0] for part in zip(*kept, strict=True)
        )
        self.draws_, self.sigma2_, self.lambda2_ = beta * scale, sigma2 * scale**2, lambda2
        # One stratified error per draw, the same for every scan, with the intercept's share.
        ranks = np.random.default_rng([self.seed, 3]).permutation(len(kept))
        self.noise_ = ndtri((ranks + 0.5) / len(kept)) * np.sqrt(self.sigma2_ * (1 + 1 / len(z)))
        self._check_convergence(np.column_stack([beta, np.log(sigma2), np.log(lambda2)]))
        return self

    def _check_convergence(self, chain: Array) -> None:
        rhat, effective = diagnose(chain)
        self.rhat_, self.effective_size_ = float(rhat.max()), float(effective.min())
        if self.rhat_ > MOST_RHAT or self.effective_size_ < LEAST_EFFECTIVE:
            log.warning(
                f"The Lasso has not converged: R-hat is {self.rhat_:.2f} (want {MOST_RHAT} or "
                f"less) and the effective sample size {self.effective_size_:.0f} (want "
                f"{LEAST_EFFECTIVE} or more). Raise model.draws above {self.draws}."
            )

    def _design(self, X: Array, covariates: Any) -> Array:
        centred = X - self.x_mean_
        predictors = centred * self.axes_ if self.axes_.ndim == 1 else centred @ self.axes_
        return np.hstack([self.covariates_.encode(covariates, len(X)), predictors])

    def _over_draws(self, design: Array, summarise: Any) -> Array:
        def work(rows: slice) -> Any:
            return summarise(design[rows] @ self.draws_.T + self.y_mean_)

        return np.concatenate(
            thread_map(work, blocks(len(design), BLOCK_VALUES // len(self.draws_)))
        )

    def predict(self, X: Any, covariates: Any = None) -> Array:
        """The mean over draws, taken after transforming back."""
        design = self._design(self._spectra(X), covariates)
        if self.transform_.name == "none":
            return np.asarray(design @ self.draws_.mean(axis=0) + self.y_mean_)
        return self._over_draws(design, lambda z: self.transform_.inverse(z).mean(axis=1))

    def predict_interval(self, X: Any, covariates: Any = None, level: float = 0.9) -> Array:
        """Posterior predictive intervals for scans like the training scans, of shape (scans, 2)."""
        ends = np.rint((np.array([1 - level, 1 + level]) / 2) * (len(self.draws_) - 1)).astype(int)
        design = self._design(self._spectra(X), covariates)
        bounds = self._over_draws(design, lambda z: np.sort(z + self.noise_, axis=1)[:, ends])
        return self.transform_.inverse(bounds)

    def search(
        self,
        problems: Sequence[tuple[Array, Array]],
        y: Array,
        counts: Sequence[int],
        covariates: tuple[Any, Any] = (None, None),
    ) -> Array:
        """Run a chain for every count and every (training, new) pair of spectra, all together.

        Returns the predictions, of shape (problems, counts, new scans). Only running sums are kept.
        """
        transform = Transform.fitted(self.target_transform, y)
        z = transform.forward(y)
        coding = Covariates.fitted(covariates[0], len(y))
        extra = coding.encode(covariates[0], len(y))
        extra_new = coding.encode(covariates[1], len(problems[0][1]))
        scores, designs = [], []
        for X, new in problems:
            pls = pls_kernel.fit(X, z, max(counts))
            axes = _unit_axes(pls, len(y))
            scores.append((X - pls.x_mean) @ axes)
            designs.append(np.hstack([extra_new, (new - pls.x_mean) @ axes]))
        step = OnScores(scores, extra, (z - z.mean()) / z.std(ddof=1), np.array(counts))
        design = (np.stack(designs) * z.std(ddof=1)).astype(step.dtype)
        chains = sample(step, np.array(counts) + extra.shape[1], self.draws, self.seed)
        kept = (draw.beta for draw in islice(chains, self.burn_in, None))
        sums, curved, few = np.zeros(1), np.zeros(1), np.zeros(1)

        def at(beta: Array) -> Array:
            return transform.inverse(beta.transpose(1, 2, 0) @ design.mT + float(z.mean()))

        # The mean over draws is the prediction at the mean draw, plus what the transform's curve
        # adds. That part is small, and a tenth of the draws give it.
        every = max(1, (self.draws - self.burn_in) // CURVE_DRAWS)
        for index, beta in enumerate(kept):
            sums = sums + beta
            if transform.name != "none" and not index % every:
                curved, few = curved + at(beta), few + beta
        predicted = at(sums / (index + 1))
        if transform.name == "none":
            return predicted
        return np.asarray(
            predicted + curved / (index // every + 1) - at(few / (index // every + 1))
        )

    def chosen(self) -> dict[str, Any]:
        return {} if self.components_ == "bands" else {"components": self.components_}

    def diagnostics(self) -> dict[str, float]:
        return {"rhat": self.rhat_, "effective_size": self.effective_size_}

    def posterior(self) -> Posterior:
        return Posterior(self.draws_, len(self.covariates_.names), self.burn_in + 1)

    def methods(self) -> str:
        predictors = "the bands" if self.components_ == "bands" else "PLS scores"
        covariates = f" and {', '.join(self.covariates_.levels)}" if self.covariates_.levels else ""
        return (
            f"The Bayesian Lasso was fitted to {predictors}{covariates} by Gibbs sampling, and "
            f"predictions were averaged over {len(self.draws_):,} draws [2]."
        )

    def settled(self) -> Self:
        # These copies give posterior means only, which a short chain settles.
        return super().settled().set_params(draws=min(self.draws, self.burn_in + QUICK_DRAWS))  # type: ignore[no-any-return]

    def held_out(self, X: Array, y: Array, groups: Array, **given: Any) -> tuple[Array, Array]:
        if self.components_ == "bands" or self.covariates_.levels:  # PLS cannot stand in for these
            return super().held_out(X, y, groups, **given)
        counts = int(self.components_)
        pls = PLS(
            counts, _cv(len(set(groups))), target_transform=self.target_transform, seed=self.seed
        )
        return pls.fit(X, y, groups=groups).held_out(X, y, groups)


def _cv(groups: int) -> int | str:
    return 10 if groups >= 10 else "loo"


def _unit_axes(pls: pls_kernel.PlsFit, rows: int) -> Array:
    """The (bands, components) map from centred spectra to scores of unit SD."""
    if not len(pls.slopes):
        raise InputError("the spectra carry no information on the target. Check the library.")
    return np.asarray(pls.rotations.T / np.sqrt(pls.score_squares / (rows - 1)))
