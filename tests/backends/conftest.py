import pytest

from support.agent_bench import endpoint_for


@pytest.fixture
def model(backend, tmp_path):
    with endpoint_for(backend, tmp_path) as model:
        yield model
