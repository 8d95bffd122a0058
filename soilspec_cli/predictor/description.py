"""What a saved model is, in words."""

from typing import Any

from soilspec_cli.common.errors import some
from soilspec_cli.data.grid import describe
from soilspec_cli.predictor.fitted_model import FittedModel


def facts(model: FittedModel) -> list[tuple[str, str]]:
    known, steps = model.provenance, model.preprocessing
    settings = known.get("settings", {})
    chain = [settings.get(key) for key in ("correction", "model")]
    return [
        ("Targets", ", ".join(t for predictor in model.predictors for t in predictor.targets)),
        ("Model", " + ".join(part["type"] for part in chain if part)),
        ("For scans", model.condition),
        ("Data", f"{known['data']}: {some((name for name, _ in known.get('inputs', [])), 6)}"),
        ("Needs bands", describe(steps.needed, steps.axis)),
        ("Steps", ", ".join(name for name, _ in steps.steps) or "none"),
        ("Made by", f"soilspec {known.get('versions', {}).get('soilspec', '')}"),
    ]


def by_target(model: FittedModel) -> list[tuple[str, str]]:
    """Each target's soils, chosen settings and held-out accuracy."""
    known, lines = model.provenance, []
    for predictor in model.predictors:
        for target in predictor.targets:
            # A saved model holds only what predicting needs, so it cannot be asked.
            chosen = [f"{name} {n}" for name, n in known.get("chosen", {}).get(target, {}).items()]
            used = known.get("soils", {}).get(target, {})
            soils = [f"{count:,} {role} soils" for role, count in used.items()]
            lines.append((target, ", ".join([*soils, *chosen]) or "fitted"))
            rows = [row for row in known.get("accuracy", []) if row["target"] == target]
            lines += [("", _accuracy(row)) for row in rows] or [
                ("", "no held-out accuracy is known")
            ]
    return lines


def _accuracy(row: dict[str, Any]) -> str:
    return (
        f"RMSE {row['rmse']:.3g}, R² {row['nse']:.2f}, RPIQ {row['rpiq']:.2f}, "
        f"bias {row['bias']:.2g} on {row['soils']:,} held-out soils ({row['scans']}; {row['how']})"
    )
