"""What the command does to start and end quickly must not show."""

import os
import subprocess
import sys

import pytest

PROGRAM = """
import atexit, os, sys
from stylo_audit import cli

def command(*_, **__):
    atexit.register(print, os.environ.get("SSL_CERT_FILE"), end="")
    return 2

cli.cli.main = command
cli.main()
"""


@pytest.mark.parametrize("certificates", [None, "absent.pem"])
def test_certificates_exit_handlers_output_and_status_are_kept(certificates):
    variables = {key: value for key, value in os.environ.items() if key != "SSL_CERT_FILE"}
    variables |= {"SSL_CERT_FILE": certificates} if certificates else {}
    variables.pop("PYTHONUNBUFFERED", None)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], env=variables, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stdout, done.stderr) == (2, str(certificates), "")
