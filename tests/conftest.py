import os
import signal

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


def pytest_configure(config):
    # Kernels that the tests compile stay with the checkout, out of the user's own cache.
    os.environ.setdefault("BIRNN_CACHE", str(config.rootpath / ".pytest_cache" / "birnn"))
    # A job that a shell starts in the background ignores Ctrl-C, which some tests press.
    signal.signal(signal.SIGINT, signal.default_int_handler)
