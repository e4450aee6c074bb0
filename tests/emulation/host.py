"""A CUDA kernel's LLVM code, compiled for the CPU and run one thread after another."""

import ctypes
import re
from ctypes import c_int, c_int64, c_void_p

from llvmlite import binding

REGISTERS = ("tid", "ntid", "ctaid")
# A GPU faults at a misaligned address, which a CPU would read without complaint.
ACCESS = re.compile(r"^  (?:\S+ = load|store) .*, ptr (%[^ ,]+), align (?!1\b)(\d+)", re.MULTILINE)
SUPPORT = """
@misaligned = global i64 0
define void @check_alignment(ptr %at, i64 %size) {
  %address = ptrtoint ptr %at to i64
  %mask = sub i64 %size, 1
  %rest = and i64 %address, %mask
  %before = load i64, ptr @misaligned
  %after = or i64 %before, %rest
  store i64 %after, ptr @misaligned
  ret void
}
define float @fdividef(float %a, float %b) {
  %quotient = fdiv float %a, %b
  ret float %quotient
}
""" + "".join(
    f"@{name} = global i32 0\n"
    f"define i32 @read.{name}.x() {{\n  %value = load i32, ptr @{name}\n  ret i32 %value\n}}\n"
    for name in REGISTERS
)


def for_host(text):
    """Special registers become variables, and the GPU's mathematics the C library's."""
    text, uses = re.subn(r'asm +"tanh.approx.f32[^"]*", "=f,f"', '@"tanhf"', text)
    text += '\ndeclare float @"tanhf"(float)\n' if uses else ""
    text = text.replace("llvm.nvvm.read.ptx.sreg.", "read.")
    return re.sub(r"__nv_(?:fast_)?", "", text)


def linked(name, modules):
    program = binding.parse_assembly(for_host(modules[0]))
    for text in dict.fromkeys(modules[1:]):
        program.link_in(binding.parse_assembly(for_host(text).replace("linkonce_odr", "weak_odr")))
    for function in program.functions:
        if not function.is_declaration and function.name != name:
            function.linkage = "internal"
    return program


def caller(name, kinds):
    """A function that calls the kernel with parameters from consecutive words."""
    lines = [
        f"%at{i} = getelementptr i64, ptr %words, i64 {i}\n%p{i} = load {kind}, ptr %at{i}"
        for i, kind in enumerate(kinds)
    ]
    values = ", ".join(f"{kind} %p{i}" for i, kind in enumerate(kinds))
    body = "\n".join([*lines, f'call void @"{name}"({values})', "ret void"])
    return f"define void @run(ptr %words) {{\n{body}\n}}\n"


class HostKernel:
    def __init__(self, name, modules):
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        machine = binding.Target.from_default_triple().create_target_machine(opt=0, jit=True)
        program = linked(name, modules)
        kinds = [argument.type for argument in program.get_function(name).arguments]
        self._sizes = [machine.target_data.get_abi_size(kind) for kind in kinds]
        program.triple = machine.triple
        passes = binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.run(program, binding.create_pass_builder(machine, binding.PipelineTuningOptions()))
        text = ACCESS.sub(r"  call void @check_alignment(ptr \1, i64 \2)\n\g<0>", str(program))
        text += "declare void @check_alignment(ptr, i64)\n" + caller(name, kinds)
        program, support = binding.parse_assembly(text), binding.parse_assembly(SUPPORT)
        program.data_layout = support.data_layout = str(machine.target_data)
        program.link_in(support)
        self._engine = engine = binding.create_mcjit_compiler(program, machine)
        engine.finalize_object()
        self._run = ctypes.CFUNCTYPE(None, c_void_p)(engine.get_function_address("run"))
        self._thread, self._block_size, self._block = (
            c_int.from_address(engine.get_global_value_address(name)) for name in REGISTERS
        )
        self._misaligned = c_int64.from_address(engine.get_global_value_address("misaligned"))

    def copy_parameters(self, pointers):
        """Copy a launch's parameters, as the driver does, to a word each."""
        words = (c_int64 * len(self._sizes))()
        for i, pointer in enumerate((c_void_p * len(words)).from_address(pointers)):
            ctypes.memmove(ctypes.byref(words, 8 * i), pointer, self._sizes[i])
        return words

    def __call__(self, blocks, block_size, words):
        self._block_size.value, self._misaligned.value = block_size, 0
        # Backwards, so that a kernel that relies on the order of games differs from the CPU's loop.
        for index in reversed(range(blocks * block_size)):
            self._block.value, self._thread.value = divmod(index, block_size)
            self._run(words)
        assert not self._misaligned.value, "a misaligned load or store"
