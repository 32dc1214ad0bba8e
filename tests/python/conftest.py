"""What all the tests of the Python package share."""

from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def project():
    """The folder that holds docs/ and examples/."""
    return Path(__file__).resolve().parents[2]
