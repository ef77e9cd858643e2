"""The real server on a free loopback port, and berserk clients for it."""

import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import berserk
import pytest

PROGRAMS = Path(os.environ.get("KEMPELEN_PROGRAMS", Path(__file__).parents[2] / "target/debug")).resolve()
PASSWORD = "correct horse"


class Site:
    def __init__(self, folder, url):
        self.folder, self.url = folder, url

    def command(self, *words, stdin=""):
        run = subprocess.run(
            [PROGRAMS / "kempelen", *words], cwd=self.folder, input=stdin, text=True, stdout=subprocess.PIPE, check=True
        )
        return run.stdout.strip()

    def client(self, name):
        self.command("user", "add", name, "--password-stdin", stdin=PASSWORD)
        return berserk.Client(berserk.TokenSession(self.command("token", "create", name)), base_url=self.url)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def until(attempt):
    """The first result that is true, of something that cannot connect or is not so at first."""
    for _ in range(600):
        with suppress(OSError):
            if result := attempt():
                return result
        time.sleep(0.1)
    raise TimeoutError("it never happened")


def write_certificate(folder):
    subprocess.run(
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE "
        "-keyout privkey.pem -out fullchain.pem".split(),
        cwd=folder,
        check=True,
        capture_output=True,
    )


@contextmanager
def serving(folder, *flags):
    words = [PROGRAMS / "kempelen", "serve", "--listen", "127.0.0.1:0", "--simulator-speed", "20", *flags]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield Site(folder, next(line for line in server.stdout if "running at" in line).split()[-1])
        finally:
            server.kill()


@pytest.fixture
def site(tmp_path):
    with serving(tmp_path) as site:
        yield site
