import pytest


@pytest.fixture(params=["cpu", "cuda:0"], ids=["cpu", "emulator"])
def device(request):
    return request.param
