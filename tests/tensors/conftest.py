import pytest
import torch


@pytest.fixture(autouse=True)
def _one_thread():
    """These tensors are small, and PyTorch's idle threads spin."""
    torch.set_num_threads(1)
