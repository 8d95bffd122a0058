"""Fitting a site: its own soils decide how far the library is to be trusted."""

from dataclasses import replace

import numpy as np

from soilspec_cli.common.arrays import Array, columns_by_gaps, evenly
from soilspec_cli.models.auto.averaging import Settings, averaged
from soilspec_cli.models.auto.blend import blend_weights
from soilspec_cli.models.auto.fitted import Blend, Fitted
from soilspec_cli.models.auto.library_fit import fit_library
from soilspec_cli.models.auto.outputs import Outputs
from soilspec_cli.models.auto.site_blend import Comparison, Hints, Mixture, SiteBlend
from soilspec_cli.models.base import Site
from soilspec_cli.preprocess import views
from soilspec_cli.preprocess.space import Space
from soilspec_cli.preprocess.views import Bands

SLOPES = [views.SLOPE_SHAPE, views.SLOPE]
LEVELS = [views.SPECTRUM, views.STANDARDISED]
RIDGE_VIEWS, RIDGE = [views.SPECTRUM, views.STANDARDISED, views.SLOPE_SHAPE], 1e-3
SIMILAR = 200  # library scans
MOST_DESCRIBING, MOST_SCALING = 2_000, 60  # scans that set the scale of the views, and of the hints
# With so many analysed scans a site is also fitted as a library is; with more, only so.
FEWEST_AS_LIBRARY, MOST_AVERAGED = 40, 250


def hints_from(blend: Blend, X: Array, Y: Array, site: Array, bands: Bands) -> Hints:
    """From a library's scans and lab values, and its blend."""
    shapes = views.STANDARDISED(X, bands) - views.STANDARDISED(site, bands).mean(axis=0)
    similar = np.argsort(np.vecdot(shapes, shapes), kind="stable")[:SIMILAR]
    # Square roots keep a few peats from deciding a regression that is meant for any soil.
    Z = np.where(np.nanmin(Y, axis=0) >= 0, np.sqrt(np.abs(Y)), Y)
    spaces, coefficients = [Space.fitted(view, X, bands) for view in RIDGE_VIEWS], []
    for space in spaces:
        points = space(X, bands)
        coefficients.append(own := np.empty((points.shape[1], Y.shape[1])))
        for known, targets in columns_by_gaps(Y):
            centred = points[known] - points[known].mean(axis=0)
            products = centred.T @ centred + RIDGE * known.sum() * np.eye(points.shape[1])
            own[:, targets] = np.linalg.solve(products, centred.T @ Z[known][:, targets])
    return Hints(blend, X[similar].mean(axis=0) - site.mean(axis=0), spaces, coefficients)


def fit_site(site: Site, bands: Bands, outputs: Outputs, hints: Hints | None) -> Fitted:
    """`site` has plain spectra, a column of lab values for each target, and groups."""
    assert site.groups is not None
    analysed: Array = np.isfinite(site.y).sum(axis=1) > 0
    X, Y, groups = site.X[analysed], site.y[analysed], site.groups[analysed]
    rivals: list[tuple[Blend, Array]] = []
    if len(X) <= MOST_AVERAGED:
        rivals.append(_averaged_blend(site, analysed, bands, outputs, hints))
    elif hints:
        rivals.append((hints.blend, hints.blend.predict(X, np.full(len(X), site.moist))))
    if np.sum(~np.isnan(Y), axis=0).min() >= FEWEST_AS_LIBRARY or not rivals:
        alone = fit_library(X, Y, groups, bands, outputs)
        rivals.append((alone.blend, alone.library))
    blend, predicted = rivals[0] if len(rivals) == 1 else _mixed(rivals, Y)
    held_out = np.full(site.y.shape, np.nan)
    held_out[analysed] = predicted
    return Fitted(
        blend, outputs, np.nanmean((predicted - Y) ** 2, axis=0), np.empty((0, 0)), site=held_out
    )


def _mixed(rivals: list[tuple[Blend, Array]], Y: Array) -> tuple[Blend, Array]:
    predicted = np.array([held_out for _, held_out in rivals])
    weights = np.column_stack(
        [blend_weights(errors[~np.isnan(errors).any(axis=1)], 0.1) for errors in (predicted - Y).T]
    )
    return Mixture([blend for blend, _ in rivals], weights), np.sum(predicted * weights[:, None], 0)


def _averaged_blend(
    site: Site, analysed: Array, bands: Bands, outputs: Outputs, hints: Hints | None
) -> tuple[Blend, Array]:
    assert site.groups is not None
    comparison, known = _comparison(site, analysed, bands, outputs, hints)
    Z, groups = outputs.forward(site.y[analysed]), site.groups[analysed]
    fits, coefficients = [], []
    held_out = np.zeros((len(Z), site.y.shape[1]))
    weights = (
        1 / np.bincount(outputs.targets)[outputs.targets]
    )  # too few soils to prefer a transform
    for output, target in enumerate(outputs.targets):
        rows, kernels = ~np.isnan(Z[:, output]), comparison.kernels(known, known, output)
        baselines = np.array([np.zeros(len(Z)), known[2][:, output, 0]][: 2 if hints else 1])
        settings = Settings(kernels[:, rows][:, :, rows], groups[rows])
        fits.append(fit := averaged(settings, Z[rows, output], baselines[:, rows]))
        coefficients.append(np.zeros(kernels.shape[:2]))
        coefficients[-1][:, rows] = fit.coefficients
        held_out[rows, target] += weights[output] * outputs.back(fit.held_out, output)
        held_out[~rows, target] = np.nan
    blend = SiteBlend(
        comparison,
        known,
        np.array(coefficients),
        np.array([fit.intercept for fit in fits]),
        np.array([1 - fit.baselines[0] for fit in fits]),
        weights,
        np.array([fit.kernel_shares for fit in fits]),
    )
    return blend, held_out


def _comparison(
    site: Site, analysed: Array, bands: Bands, outputs: Outputs, hints: Hints | None
) -> tuple[Comparison, list[Array]]:
    """All the site's scans, analysed or not, say what a usual difference between two is. Also gives
    the analysed ones' description."""
    X, few = (site.X[evenly(site.X.sum(axis=1), most)] for most in (MOST_DESCRIBING, MOST_SCALING))
    slopes, levels = ([Space.fitted(view, X, bands) for view in each] for each in (SLOPES, LEVELS))
    comparison = Comparison(bands, outputs, slopes, levels, hints, np.empty(0), np.empty(0))
    scans = np.vstack([site.X[analysed], few])
    described = comparison.describe(scans, np.full(len(scans), site.moist))
    sd = described[2].std(axis=0) * np.sqrt(described[2].shape[2])
    scales = np.divide(1, sd, out=np.zeros_like(sd), where=sd > 1e-9)
    scaled = replace(comparison, hint_means=described[2].mean(axis=0), hint_scales=scales)
    return scaled, [part[: analysed.sum()] for part in described]
