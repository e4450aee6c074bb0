"""The tools that compiled code is written with.

Kernels are allocation-free, non-recursive functions over flat arrays:

    @entry    is called from Python; compiled once, kept on disk, releases the GIL
    @kernel   is called from compiled code (from Python it runs interpreted)
    @inline   is a small @kernel that is always merged into its caller
    @hook     is a @kernel chosen at compile time by the type of its first argument
"""

from ruleshift.kernel.compiler import Array, as_int, entry, inline, kernel
from ruleshift.kernel.hooks import hook

__all__ = ["Array", "as_int", "entry", "hook", "inline", "kernel"]
