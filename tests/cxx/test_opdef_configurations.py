"""What a chip's own configuration adds to an OpDef."""

from aicore_sim.targets.operators.opdef.registry import Registry


def test_tensors_may_be_declared_only_in_a_configuration():
    registry, own = Registry(), ({"a": {"DataType": [0]}}, {"b": {"DataType": [1]}}, {})
    registry.operator("Narrow", ({}, {}, {}), {}, {}, {"ascend910b": own})
    (definition,) = registry.definitions("ascend910b")
    assert [(each.name, each.types) for each in definition.inputs] == [("a", (0,))]
    assert [(each.name, each.types) for each in definition.outputs] == [("b", (1,))]
