"""What the CPU and the GPU launchers share: the type of a kernel, and the names of its wrappers."""

from collections.abc import Callable

Kernel = Callable[..., None]
"""A `jitable` function `kernel(row, *arguments)` that does the work for one row of a batch.

It writes its results into its arguments, and must not allocate, as it may run on a GPU.
"""


def named_after(kernel: Kernel, wrapper: Kernel) -> Kernel:
    """Give `wrapper` the module of `kernel` and a name that includes the kernel's.

    The compile cache then keeps each kernel's wrapper apart, and watches the kernel's source files.
    """
    wrapper.__qualname__ = f"{kernel.__name__}_{wrapper.__name__}"
    wrapper.__module__ = kernel.__module__
    return wrapper
