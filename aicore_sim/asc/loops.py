"""pyasc's `with matmul.iterate() as count:`, which its compiler takes for a loop."""

import ast
import linecache
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any


def with_iterate_loops(function: Callable[..., Any]) -> Callable[..., Any]:
    """Give the function a `for` in place of each such `with`. Its lines keep their numbers."""
    if not isinstance(function, FunctionType) or "iterate" not in function.__code__.co_names:
        return function
    old = function.__code__
    source = "".join(linecache.getlines(old.co_filename, function.__globals__))
    module = compile(_Loops().visit(ast.parse(source)), old.co_filename, "exec")
    for code in _nested(module):
        if (code.co_qualname, code.co_firstlineno) == (old.co_qualname, old.co_firstlineno):
            function.__code__ = code
    return function


class _Loops(ast.NodeTransformer):
    def visit_With(self, node: ast.With) -> ast.stmt:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(ast.Call(ast.Attribute(attr="iterate")) as call, count)]:
                count = count or ast.copy_location(ast.Name("_", ast.Store()), node)
                return ast.copy_location(ast.For(count, call, node.body, []), node)
        return node


def _nested(code: CodeType) -> Iterator[CodeType]:
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield each
            yield from _nested(each)
