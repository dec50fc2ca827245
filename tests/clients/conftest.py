import pytest


@pytest.fixture(autouse=True)
def without_preloaded_sanitizer(monkeypatch):
    """The interpreter needs it, and the compilers that a test starts do not."""
    monkeypatch.delenv("LD_PRELOAD", raising=False)
