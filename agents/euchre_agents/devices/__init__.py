"""Running the same kernels over torch tensors on a CPU or a GPU."""
