import re
import signal
import subprocess
import sys

import pytest


@pytest.fixture(scope="package")
def url():
    """The address of a real `birnn serve`, which must end cleanly and log no error."""
    command = [sys.executable, "-m", "birnn", "serve", "--port", "0", "--lines"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stderr.readline())[0]
        finally:
            server.send_signal(signal.SIGINT)
        assert server.communicate(timeout=30)[1] == ""
        assert server.returncode == 0
