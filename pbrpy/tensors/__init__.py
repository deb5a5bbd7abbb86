"""PyTorch's and JAX's arrays. Neither library is imported until one of its arrays has been seen."""
