import pytest

from tests.mock_services import MockServices


@pytest.fixture
def mock():
    with MockServices() as services:
        yield services
