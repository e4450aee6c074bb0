"""A designer's syntax tree, rewritten so that it compiles, runs fast and cannot hang.

- Every loop counts its rounds.
- A function that yields collects a list instead: Numba's generators leak what they allocate.
- `moves`, `play` and `result` each get a twin for the kernels to call, which checks its answer.
  The twin of `moves` writes each move straight to the kernel's buffer.

New code takes the line number of the code that it stands for.
"""

import ast
import copy
from typing import Any

from ruleshift.games.custom.faults import ENDLESS_LOOP, MAX_LOOP_ROUNDS

COMPILED = ("moves", "play", "result")


def twin_name(name: str) -> str:
    return f"_rs_{name}"


def rewritten(tree: ast.Module, file: int) -> ast.Module:
    twins = [
        _twin(copy.deepcopy(node), file)
        for node in tree.body
        if isinstance(node, ast.FunctionDef) and node.name in COMPILED
    ]
    return _Everywhere(file).visit(ast.Module([*tree.body, *twins], []))


def _code(template: str, at: Any, value: ast.expr | None = None) -> list[Any]:
    """The statements of `template`, with `value` in the place of VALUE."""

    class Fill(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, ast.Name) and node.id == "VALUE" and value:
                return value
            node = ast.copy_location(self.generic_visit(node), at)
            return _on_one_line(node)

    tree = ast.parse(template if value else template.replace("VALUE", "None"))
    Fill().visit(tree)
    return tree.body


def _on_one_line(node: Any) -> ast.AST:
    # Python gives a method call the last line of its span, which for a loop is far from its first.
    if hasattr(node, "lineno"):
        node.end_lineno, node.end_col_offset = node.lineno, node.col_offset
    return node


class _OwnBody(ast.NodeTransformer):
    """Replaces the yields and returns of one function; those of inner functions are not its own.

    The templates may hold VALUE and {line}.
    """

    def __init__(self, on_yield: str, on_return: str, on_end: str) -> None:
        self.on_yield, self.on_return, self.on_end = on_yield, on_return, on_end

    def apply(self, function: ast.FunctionDef, first: str = "") -> ast.FunctionDef:
        self.generic_visit(function)
        last = _code(self.on_end.format(line=function.lineno), function)
        function.body = [*_code(first, function), *function.body, *last]
        return function

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        give = self.on_yield.format(line=node.lineno)
        if isinstance(node.value, ast.Yield):
            return _code(give, node, node.value.value)
        if isinstance(node.value, ast.YieldFrom):
            return _code(_for_each(give), node, node.value.value)
        return node

    def visit_Return(self, node: ast.Return) -> Any:
        nothing = node.value is None or ast.unparse(node.value) in ("[]", "()", "None")
        template = self.on_end if nothing else self.on_return
        return _code(template.format(line=node.lineno), node, node.value)


def _for_each(statement: str) -> str:
    return f"for _rs_item in VALUE: {statement.replace('VALUE', '_rs_item')}"


def _twin(function: ast.FunctionDef, file: int) -> ast.FunctionDef:
    """Takes the same arguments; the twin of `moves` takes the buffer too."""
    name, arguments = function.name, function.args
    function.name, function.decorator_list = twin_name(name), []
    # Never taken. It gives the answer a type even where the designer's every path raises.
    first = f"if {[*arguments.posonlyargs, *arguments.args][0].arg}.cells < 0: return 0"
    if name != "moves":
        checked = f"return _rs_checked_{name}(VALUE, {file}, {{line}})"
        return _OwnBody("yield VALUE", checked, checked).apply(function, first)
    arguments.args.append(ast.copy_location(ast.arg("_rs_out"), function))
    give = f"_rs_count = _rs_add_move(VALUE, _rs_out, _rs_count, {file}, {{line}})"
    end = f"return _rs_checked_count(_rs_count, {file}, {{line}})"
    return _OwnBody(give, f"{_for_each(give)}\n{end}", end).apply(
        function, f"{first}\n_rs_count = 0"
    )


def yields(node: ast.AST) -> bool:
    return any(
        isinstance(inner, ast.Yield | ast.YieldFrom) or yields(inner)
        for inner in ast.iter_child_nodes(node)
        if not isinstance(inner, ast.FunctionDef | ast.Lambda)
    )


class _Everywhere(ast.NodeTransformer):
    def __init__(self, file: int) -> None:
        self.file = file
        self.loops = 0

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if yields(node):
            end = "return _rs_items"
            _OwnBody("_rs_items.append(VALUE)", end, end).apply(node, "_rs_items = []")
        return self.generic_visit(node)

    def visit_Return(self, node: ast.Return) -> Any:
        if isinstance(node.value, ast.List) and not node.value.elts:
            return _code("return [0][:0]", node)  # Numba needs to know what it is a list of.
        return self.generic_visit(node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.generic_visit(ast.copy_location(ast.ListComp(node.elt, node.generators), node))

    def visit_While(self, node: ast.While | ast.For) -> Any:
        self.generic_visit(node)
        self.loops += 1
        rounds = f"_rs_rounds_{self.loops}"
        stop = f"raise _rs_Fault({self.file}, {node.lineno}, {ENDLESS_LOOP})"
        node.body[:0] = _code(f"{rounds} += 1\nif {rounds} > {MAX_LOOP_ROUNDS}: {stop}", node)
        return [*_code(f"{rounds} = 0", node), node]

    visit_For = visit_While
