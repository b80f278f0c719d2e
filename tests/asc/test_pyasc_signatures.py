"""Every overload that we share with pyasc takes its arguments by position and by its keywords."""

import functools
import inspect
from pathlib import Path

from aicore_sim import asc
from aicore_sim.asc.vector import selection

LINES = Path(__file__).with_name("pyasc_signatures.txt").read_text("utf-8").splitlines()

# Forms whose first operands differ, so that the public call passes them on to these.
OTHER_FORMS = {
    "compare": [selection._compare_to_register],
    "select": [selection._select_by_register, selection._select_register_scalar],
}


def takes(call, keywords):
    signature = inspect.signature(call)
    instance = [None] if "self" in signature.parameters else []
    try:
        signature.bind(*instance, *keywords)
        signature.bind(*instance, **dict.fromkeys(keywords))
    except TypeError:
        return False
    return True


def is_offered(name, *keywords):
    call = functools.reduce(getattr, name.split("."), asc)
    return any(takes(form, keywords) for form in (call, *OTHER_FORMS.get(name, ())))


def test_the_signatures_are_pyascs():
    overloads = [line.split() for line in LINES if not line.startswith("#")]
    assert len(overloads) > 200
    assert [overload for overload in overloads if not is_offered(*overload)] == []
