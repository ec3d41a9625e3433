"""A stand-in for a GPU. It runs on the CPU the very LLVM code that numba-cuda hands to NVIDIA's compiler.

The parameters are packed by cuda.core as for a launch. So the CUDA typing of the physics and the passing of arguments
are tested, and NVIDIA's compiler is made to accept the code; its output and the driver are not run.
"""

import ctypes
import ctypes.util
import math
import re
from functools import cache
from unittest.mock import patch

from cuda.core._kernel_arg_handler import ParamHolder
from llvmlite import binding as llvm
from numba.cuda.cudadrv import nvvm

from harbor_gym.jit import cuda
from harbor_gym.jit.tensors import DeviceRecords
from tests.devices.twins import leaves

H100 = (9, 0)
PTX = {}
"""Of each kernel so far, by its function and types."""

_C_TYPES = {"i8": ctypes.c_int8, "i64": ctypes.c_int64, "double": ctypes.c_double, "ptr": ctypes.c_void_p}
_RENAMED = {"isfinited": "finite", "isfinitef": "finitef", "isnand": "isnan", "isinfd": "isinf"}
_registers = {name: ctypes.c_int32() for name in ("ctaid", "ntid", "tid")}
_READ_REGISTER = """
define i32 @read_{name}() {{
  %value = load i32, i32* inttoptr (i64 {address} to i32*)
  ret i32 %value
}}"""


@cache
def launcher(per_boat, types):
    """Like `cuda.launcher`."""
    with patch.object(nvvm, "compile_ir", wraps=nvvm.compile_ir) as compile_ir:
        PTX[per_boat, types] = ptx = cuda.compile_to_ptx(per_boat, types, H100)
    engine, kernel, kinds = _for_the_cpu(compile_ir.call_args.args[0])
    declared_bits = re.findall(r"\.param \.[a-z](\d+)[^,)]* boats_param_\d+", ptx)
    assert [int(bits) for bits in declared_bits] == [8 * ctypes.sizeof(kind) for kind in kinds]

    def launch(count, mask, arguments, _alive=engine):
        # A GPU reads a packed record byte by byte, and faults on an array within it that is not aligned.
        assert all(_is_aligned(leaf.dtype) for leaf in leaves(arguments) if isinstance(leaf, DeviceRecords))
        given = cuda.parameters((count, mask, arguments))
        packed = ParamHolder(given)
        addresses = (ctypes.c_void_p * len(given)).from_address(packed.ptr)
        values = [kind.from_address(address) for kind, address in zip(kinds, addresses, strict=True)]
        _registers["ntid"].value = width = cuda.THREADS_PER_BLOCK
        for thread in range(width * math.ceil(count / width)):
            _registers["ctaid"].value, _registers["tid"].value = divmod(thread, width)
            kernel(*values)

    return launch


def _is_aligned(dtype):
    return not dtype.names or (dtype.isalignedstruct and all(_is_aligned(dtype[name].base) for name in dtype.names))


def _for_the_cpu(sources):
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(opt=0)
    readers = [_READ_REGISTER.format(name=name, address=ctypes.addressof(at)) for name, at in _registers.items()]
    modules = []
    for source in [*dict.fromkeys(sources), "\n".join(readers)]:
        source = re.sub(r"llvm\.nvvm\.read\.ptx\.sreg\.(\w+)\.x", r"read_\1", source)
        source = re.sub(r"^(target |@\"llvm\.used).*", "", source, flags=re.MULTILINE)
        modules.append(llvm.parse_assembly(source))
    program = modules[0]
    entry = next(function for function in program.functions if not function.is_declaration)
    name, kinds = entry.name, [_C_TYPES[str(parameter.type)] for parameter in entry.arguments]
    for callee in modules[1:]:
        program.link_in(callee)
    for function in program.functions:
        if function.is_declaration and not function.name.startswith("llvm."):
            llvm.add_symbol(function.name, _in_the_c_library(function.name.removeprefix("__nv_")))
    engine = llvm.create_mcjit_compiler(program, machine)
    engine.finalize_object()
    return engine, ctypes.CFUNCTYPE(None, *kinds)(engine.get_function_address(name)), kinds


@cache
def _c_libraries():
    return [ctypes.CDLL(ctypes.util.find_library(name)) for name in ("m", "c")]


def _in_the_c_library(name):
    name = _RENAMED.get(name, name)
    found = [getattr(library, name) for library in _c_libraries() if hasattr(library, name)]
    assert found, f"libdevice's {name} has no stand-in"
    return ctypes.cast(found[0], ctypes.c_void_p).value
