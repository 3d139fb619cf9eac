import pytest

from sandbox.pool import open_sandbox


@pytest.fixture(scope="session")
def sandbox(backend, base_image):
    with open_sandbox(backend, slots=1, base_image=base_image) as sandbox:
        yield sandbox
