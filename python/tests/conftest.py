import pytest


@pytest.fixture(params=["cpu", "cuda:0"])
def device(request):
    return request.param
