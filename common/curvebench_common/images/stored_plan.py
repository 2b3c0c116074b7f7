"""Reads the plan of a queued job, which may have been stored before plans had signatures."""

import json
from collections import defaultdict
from typing import Any

from curvebench_common.images.plan import Case, Modulus, Plan
from curvebench_common.images.signature import (
    function,
    length_of,
    output,
    public_input,
    secret_input,
)


def read_plan(text: str) -> Plan:
    stored = json.loads(text)
    return Plan.model_validate_json(text) if "parameters" in stored else _with_signature(stored)


def _with_signature(stored: dict[str, Any]) -> Plan:
    """Such a plan doesn't name its secrets. They are the inputs that vary within a group."""
    cases = [Case.model_validate_json(json.dumps(case)) for case in stored["cases"]]
    parameters = [output(stored["output_bytes"])] if stored["output_bytes"] else []
    for place, name in enumerate(stored["input_names"]):
        values = defaultdict(set)
        for case in cases:
            if case.secret_group is not None:
                values[case.secret_group].add(case.inputs[place])
        make = secret_input if any(len(seen) > 1 for seen in values.values()) else public_input
        parameters.append(make(name, None, name not in stored.get("hidden_from_setup", ())))
    if stored["passes_length"]:
        parameters.append(length_of(parameters[-1].name))
    signature = function(*parameters, returns="zero" if stored["returns_status"] else "nothing")
    modulus = stored["modulus"] and Modulus.model_validate_json(json.dumps(stored["modulus"]))
    return Plan.of(stored["operation"], signature, cases, modulus=modulus)
