"""Finds the targets that a strategy names, or that have what it needs."""

from collections.abc import Iterable

from curvebench_common.chips.targets import KIB, TARGETS, Target
from curvebench_common.errors import UserError, suggestion
from curvebench_common.manifest.libraries import Variables, substitute
from curvebench_common.manifest.recipes import matches
from curvebench_common.manifest.schema import Needs, Part, Strategy


def targets_of(strategy: Strategy, variables: Variables, place: str) -> list[str]:
    patterns = [substitute(pattern, variables) for pattern in strategy.targets]
    named = [name for pattern in patterns for name in _matching(pattern, f"{place}, 'targets'")]
    _check_features(strategy.needs.features, f"{place}, 'needs'")
    suitable = [name for name in dict.fromkeys(named) if _has(TARGETS[name], strategy.needs)]
    if not suitable:
        raise UserError(f"{place}, 'needs': none of its targets has all of that. Ask for less.")
    return suitable


def check_conditions(part: Part, place: str) -> None:
    """Refuse a table of build keys that is meant for an unknown target or feature."""
    for pattern in part.target:
        if "{" not in pattern:
            _matching(pattern, f"{place}, 'target'")
    _check_features(part.feature, f"{place}, 'feature'")


def _matching(pattern: str, place: str) -> list[str]:
    found = [name for name in TARGETS if matches(name, [pattern])]
    if not found:
        raise UserError(f"{place}: unknown target '{pattern}'. {suggestion(pattern, TARGETS)}")
    return found


def _check_features(features: Iterable[str], place: str) -> None:
    known = sorted({feature for target in TARGETS.values() for feature in target.features})
    for feature in features:
        if feature not in known:
            raise UserError(f"{place}: unknown feature '{feature}'. {suggestion(feature, known)}")


def _has(target: Target, needs: Needs) -> bool:
    return (
        set(needs.features) <= set(target.features)
        and target.flash.size >= needs.flash_kib * KIB
        and target.ram.size >= needs.ram_kib * KIB
    )
