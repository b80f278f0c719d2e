"""The parameters of users' functions."""

import inspect


def named_parameters(signature: inspect.Signature) -> dict[str, inspect.Parameter]:
    """All but *args and **kwargs."""
    return {
        name: parameter
        for name, parameter in signature.parameters.items()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    }
