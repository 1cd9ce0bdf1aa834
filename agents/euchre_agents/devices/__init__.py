"""Running the same compiled kernels over torch tensors on a CPU or a GPU."""
