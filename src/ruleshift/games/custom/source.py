"""A designer's file, run and checked for what it must define."""

import ast
import dis
import inspect
import sys
import types
from collections.abc import Iterator
from typing import Any, TypeGuard

import numpy as np
from numba.extending import is_jitted

from ruleshift.errors import suggestion
from ruleshift.games.custom.faults import Fault, blaming, code_name, name_file
from ruleshift.games.custom.parameters import declared
from ruleshift.games.custom.rewrite import COMPILED, rewritten, yields
from ruleshift.rules.program import Program

REQUIRED = {
    "start": "game",
    "moves": "game, state, player",
    "play": "game, state, player, move",
    "result": "game, state, player",
}
OPTIONAL = {
    "board": "game",
    "move_name": "game, move",
    "ending": "game, state, player",
    "draw": "game, state",
}


class Design:
    """The file as ordinary Python. `compiled.py` runs it once more, for the kernels."""

    def __init__(self, program: Program) -> None:
        self.file = int(program.changes["source_hash"][:15], 16)
        name_file(self.file, program.source)
        tree = self._parse(program.text)
        self._definitions = {n.name: n for n in tree.body if isinstance(n, ast.FunctionDef)}
        self._assignments = {
            name.id: name.lineno
            for statement in tree.body
            if isinstance(statement, ast.Assign | ast.AnnAssign)
            for name in ast.walk(statement)
            if isinstance(name, ast.Name) and isinstance(name.ctx, ast.Store)
        }
        self.doc = ast.get_docstring(tree) or ""
        self._check_definitions()
        self._code = compile(rewritten(tree, self.file), code_name(self.file), "exec")
        self.names = self.run(f"ruleshift_rules_{self.file:x}")
        with blaming(self.file, self.line("PARAMETERS")):
            self.parameters = declared(self.names.get("PARAMETERS", {}))
        self.used = self._used_names()
        """The globals that compiled code can reach."""

    def run(self, module_name: str) -> dict[str, Any]:
        """Run the file as a new module, and return its globals."""
        module = sys.modules[module_name] = types.ModuleType(module_name)
        vars(module)["_rs_Fault"] = Fault
        with blaming(self.file):
            exec(self._code, vars(module))
        for name, value in list(vars(module).items()):
            # A designer's own @njit would compile without the guards.
            if is_jitted(value) and self.owns(value.py_func):
                setattr(module, name, value.py_func)
        return vars(module)

    def call(self, name: str, *args: Any) -> Any:
        """Call one of the file's functions, uncompiled."""
        with blaming(self.file, self.line(name)):
            return self.names[name](*args)

    def defines(self, name: str) -> bool:
        return name in self._definitions

    def line(self, name: str) -> int:
        """Where a global is defined, or 0."""
        return (
            self._definitions[name].lineno if self.defines(name) else self._assignments.get(name, 0)
        )

    def fault(self, name: str, problem: str) -> Fault:
        return Fault(self.file, self.line(name), problem)

    def uses(self, *things: Any) -> bool:
        """Whether compiled code refers to one of `things`, directly or through a module."""
        values = [self.names.get(name) for name in self.used]
        modules = [value for value in values if inspect.ismodule(value)]
        codes = [code for value in values if self.owns(value) for code in _codes(value)]
        attributes = {name for code in codes for name in code.co_names}
        values += [vars(module).get(name) for module in modules for name in attributes]
        return any(value is thing for value in values for thing in things)

    def owns(self, value: Any) -> TypeGuard[types.FunctionType]:
        """Whether `value` is a function that the file defines."""
        return inspect.isfunction(value) and value.__code__.co_filename == code_name(self.file)

    def constants(self, names: dict[str, Any]) -> dict[str, str]:
        """The values that compilation would freeze, from one run's globals."""
        values = {name: names.get(name) for name in sorted(self.used)}
        return {
            name: _plain(value.__defaults__ if self.owns(value) else value)
            for name, value in values.items()
        }

    def _parse(self, text: str) -> ast.Module:
        try:
            compile(text, code_name(self.file), "exec")
            return ast.parse(text)
        except SyntaxError as error:
            raise Fault(self.file, error.lineno or 0, f"not valid Python: {error.msg}") from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise Fault(self.file, 0, f"not valid Python: {error}") from None

    def _check_definitions(self) -> None:
        for name, arguments in (REQUIRED | OPTIONAL).items():
            found, wanted = self._definitions.get(name), f"def {name}({arguments})"
            if found is None and name in REQUIRED:
                others = set(self._definitions) - set(REQUIRED) - set(OPTIONAL)
                near = next((other for other in others if suggestion(other, [name])), "")
                hint = f"Rename {near}()" if near else "Add it"
                raise self.fault(near, f"'{wanted}' is missing. {hint}")
            if found is None:
                continue
            given = found.args
            extras = given.vararg or given.kwarg or given.kwonlyargs or given.defaults
            if extras or len(given.posonlyargs + given.args) != len(arguments.split()):
                raise self.fault(name, f"{name}() takes the wrong arguments. Write '{wanted}'")
            if name in ("play", "result") and yields(found):
                raise self.fault(name, f"{name}() must return its answer, not yield it")

    def _used_names(self) -> set[str]:
        used: set[str] = set()

        def visit(name: str, callers: tuple[str, ...]) -> None:
            if name in callers:
                problem = f"cannot compile {name}(): it calls itself. Use a loop and a list instead"
                raise self.fault(name, problem)
            if name not in used:
                used.add(name)
                function = self.names.get(name)
                for inner in _globals(function) if self.owns(function) else ():
                    visit(inner, (*callers, name))

        for name in COMPILED:
            visit(name, ())
        return used


def _codes(function: Any) -> Iterator[types.CodeType]:
    code = getattr(function, "__code__", function)
    yield code
    for constant in code.co_consts:
        if inspect.iscode(constant):
            yield from _codes(constant)


def _globals(function: types.FunctionType) -> list[str]:
    steps = (step for code in _codes(function) for step in dis.get_instructions(code))
    return [step.argval for step in steps if step.opname == "LOAD_GLOBAL"]


def _plain(value: Any) -> str:
    """A value as text that is the same in every process; empty for code and the like."""
    if isinstance(value, np.ndarray):
        return repr((value.dtype, value.shape, value.tolist()))
    if isinstance(value, tuple | list):
        return f"[{','.join(map(_plain, value))}]"
    return repr(value) if isinstance(value, int | float | str | bytes | np.generic) else ""
