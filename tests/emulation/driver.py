"""A mock of NVIDIA's driver, so that the real numba-cuda compiles, links and launches without one.

A cubin cannot run here. A launch runs the LLVM code that the cubin was made from, on the CPU, with
the very parameters that the driver was given.
"""

import ctypes
import functools
import importlib.metadata
import re
import subprocess
import tempfile
from ctypes import c_char_p, c_int, c_size_t, c_uint, c_void_p
from pathlib import Path

from emulation.host import HostKernel

LIBRARY = """
void *(*find)(const char *);
int cuGetProcAddress_v2(const char *name, void **out, int version, long flags, int *status) {
    *out = find(name);
    if (status) *status = 0;
    return 0;
}
"""
CONTEXT, VERSION, NOT_SUPPORTED = 0xC0, 13000, 801
MEMORY = 2**28
MAJOR, MINOR = 75, 76
"""Two of the driver's attributes of a device."""
Function = ctypes.CFUNCTYPE(c_int, *[c_void_p] * 6)


class LaunchConfig(ctypes.Structure):
    _fields_ = (
        ("grid", c_uint * 3),
        ("block", c_uint * 3),
        ("shared", c_uint),
        ("stream", c_void_p),
    )


def is_installed(*packages):
    return all(list(importlib.metadata.distributions(name=name)) for name in packages)


def write(address, value, kind=c_int):
    kind.from_address(address).value = value


class Driver:
    def __init__(self, capability):
        self.capability = capability
        self.calls = []
        """The name of each function that was called."""
        self.faults = []
        """What went wrong in a call, since no exception passes through C."""
        self.libraries = {}
        """numba-cuda's code for each kernel, by its mangled name."""
        self.submit = lambda stream, run: run()
        self._kernels, self._functions = [], {}

    def find(self, name):
        name = name.decode()

        def call(*args):
            self.calls.append(name)
            try:
                answer = getattr(self, re.sub(r"_v\d$", "", name))
                answer(*args[: answer.__code__.co_argcount - 1])
            except Exception as error:
                self.faults.append(error)
                return NOT_SUPPORTED
            return 0

        return ctypes.cast(self._functions.setdefault(name, Function(call)), c_void_p).value

    def _accept(self):
        pass

    cuInit = cuCtxSetCurrent = cuCtxPushCurrent = cuLibraryUnload = _accept
    cuDevicePrimaryCtxRelease = cuDeviceGetUuid = cuKernelGetAttribute = _accept

    def _first_device(self, out):
        write(out, 0)

    cuDeviceGet = cuCtxGetDevice = _first_device

    def _the_context(self, out):
        write(out, CONTEXT, c_void_p)

    cuCtxGetCurrent = cuDevicePrimaryCtxRetain = _the_context

    def cuDriverGetVersion(self, out):
        write(out, VERSION)

    def cuMemGetInfo(self, free, total):
        write(free, MEMORY, c_size_t)
        write(total, MEMORY, c_size_t)

    def cuDeviceGetCount(self, out):
        write(out, 1)

    def cuDeviceGetName(self, out):
        ctypes.memmove(out, b"mock\0", 5)

    def cuDeviceGetAttribute(self, out, attribute):
        write(out, dict(zip((MAJOR, MINOR), self.capability)).get(attribute, 0))

    def cuLibraryLoadData(self, out, code):
        write(out, len(self._kernels) + 1, c_void_p)

    def cuLibraryGetKernel(self, out, library, name):
        name = ctypes.string_at(name).decode()
        self._kernels.append(HostKernel(name, self.libraries[name].llvm_strs))
        write(out, len(self._kernels), c_void_p)

    def cuLaunchKernelEx(self, config, handle, parameters):
        config, kernel = LaunchConfig.from_address(config), self._kernels[handle - 1]
        values = kernel.copy_parameters(parameters)
        self.submit(
            config.stream, functools.partial(kernel, config.grid[0], config.block[0], values)
        )


@functools.cache
def installed(capability):
    """Load the mock under the driver's name. A process can have only one."""
    driver = Driver(capability)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "libcuda.so.1"
        command = ["cc", "-shared", "-fPIC", f"-Wl,-soname,{path.name}", "-o", path, "-xc", "-"]
        subprocess.run(command, input=LIBRARY, text=True, check=True)
        library = ctypes.CDLL(str(path))
    driver.finder = ctypes.CFUNCTYPE(c_void_p, c_char_p)(driver.find)
    c_void_p.in_dll(library, "find").value = ctypes.cast(driver.finder, c_void_p).value

    from cuda.core import ObjectCode
    from numba.cuda import codegen, cuda_paths
    from numba.cuda.cudadrv import nvrtc

    code_library, load = codegen.CUDACodeLibrary, codegen.CUDACodeLibrary.get_cufunc

    def note_and_load(code):
        driver.libraries[code._entry_name] = code
        return load(code)

    code_library.get_cufunc = note_and_load
    if not is_installed("nvidia-nvjitlink", "nvidia-cuda-nvrtc"):
        # The extra `dev` spares the download of these two, so the compiler stops at PTX.
        nvrtc.get_supported_ccs = lambda: [capability]
        cuda_paths._get_nvrtc_path = lambda: None
        code_library.get_cubin = lambda code: ObjectCode.from_cubin(code.get_asm_str().encode())
    return driver
