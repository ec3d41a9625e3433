"""A policy as an ONNX model, with a JSON description of its inputs and outputs beside it."""

from typing import Any

import numpy as np

import harbor_gym
from harbor_gym.errors import require
from harbor_gym.policies.network import Network

FORMAT = 1
INPUT, OUTPUT = "observations", "actions"
# Old enough for the runtimes found on small computers.
_OPSET, _IR_VERSION = 13, 7


def _stages(network: Network) -> list[tuple[Any, ...]]:
    """Each operator in turn, with its constant operands."""
    header = network.header
    limit = header.normalised_limit
    stages: list[tuple[Any, ...]] = [("Sub", network.mean), ("Div", network.std), ("Clip", -limit, limit)]
    for weight, bias in network.layers:
        stages += [("Gemm", weight, bias), (header.activation.capitalize(),)]
    stages[-1] = ("Clip", -1.0, 1.0) if header.squash == "clip" else ("Tanh",)
    return stages


def to_onnx(network: Network) -> Any:
    onnx = require("onnx", "onnx")
    helper, stages = onnx.helper, _stages(network)
    values = [INPUT, *(f"stage_{number}" for number in range(1, len(stages))), OUTPUT]
    nodes: list[Any] = []
    constants: list[Any] = []
    for (operator, *operands), source, result in zip(stages, values, values[1:], strict=False):
        names = [f"{result}_operand_{number}" for number in range(len(operands))]
        constants += map(onnx.numpy_helper.from_array, (np.asarray(x, np.float32) for x in operands), names)
        nodes.append(helper.make_node(operator, [source, *names], [result]))
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", len(columns)])]
        for name, columns in ((INPUT, network.header.observation_names), (OUTPUT, network.header.action_names))
    )
    return helper.make_model(
        helper.make_graph(nodes, "policy", inputs, outputs, constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="harbor-gym",
        producer_version=harbor_gym.__version__,
    )


def describe(network: Network) -> dict[str, Any]:
    header = network.header
    units = header.observation_units or ("not stated",) * len(header.observation_names)
    return {
        "format": FORMAT,
        "task": header.task,
        **header.variant,
        "control_step_s": header.control_step_s,
        INPUT: [{"name": name, "unit": unit} for name, unit in zip(header.observation_names, units, strict=True)],
        OUTPUT: [{"name": name, "unit": "share of full travel, -1 to 1"} for name in header.action_names],
        "options": header.options,
    }
