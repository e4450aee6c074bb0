"""Hooks: kernels chosen at compile time by the NamedTuple class of their first argument."""

import functools
from collections.abc import Callable
from typing import Any, Protocol, cast

from numba.extending import overload

from ruleshift.kernel.cache import depend_on
from ruleshift.kernel.compiler import OPTIONS, Function, PartCompiler, inline


class Hook(Protocol):
    def __call__(self, *args: Any) -> Any: ...

    def register(self, tables: type) -> Callable[[Function], Function]: ...


def hook(default: Callable[..., Any]) -> Hook:
    """Declare a hook whose body serves every class that registers nothing.

    Register a kernel with `@the_hook.register(TablesClass)` above its `@kernel` or `@inline`.
    """
    chooser: Any = functools.singledispatch(inline(default))
    add = chooser.register

    def register(tables: type) -> Callable[[Function], Function]:
        def decorate(implementation: Function) -> Function:
            add(tables, implementation)
            depend_on(tables, default.__module__, implementation.__module__)
            return implementation

        return decorate

    def call(*args: Any) -> Any:
        return chooser(*args)

    def choose(*argument_types: Any) -> Callable[..., Any]:
        implementation = chooser.dispatch(argument_types[0].instance_class)

        def forward(*args: Any) -> Any:
            return implementation(*args)

        forward.__qualname__ = default.__qualname__
        return forward

    functools.update_wrapper(call, default)
    call.register = register  # type: ignore[attr-defined]
    options = OPTIONS | {"forceinline": True, "pipeline_class": PartCompiler}
    overload(call, jit_options=options, strict=False, target="generic")(choose)
    return cast(Hook, call)
