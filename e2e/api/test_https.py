"""HTTPS with no proxy, against Pebble, the test authority of Let's Encrypt, and a DNS server of its own."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection, HTTPSConnection
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
from conftest import PASSWORD, PROGRAMS, free_port, serving, until, write_certificate

DOMAIN = "chess.club.test"
needs_pebble = pytest.mark.skipif(not shutil.which("pebble"), reason="needs pebble")


@contextmanager
def running(folder, *words, **environment):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(words, cwd=folder, env=os.environ | environment, **quiet) as process:
        try:
            yield
        finally:
            process.kill()


@contextmanager
def authority(folder, address="127.0.0.1", lifetime=3600):
    """Its DNS gives `address` for every name, and it looks for the proof on the port `http`."""
    write_certificate(folder)
    ports = SimpleNamespace(**{name: free_port() for name in ["dns", "control", "acme", "roots", "http", "https"]})
    settings = {
        "listenAddress": f"127.0.0.1:{ports.acme}",
        "managementListenAddress": f"127.0.0.1:{ports.roots}",
        "certificate": "fullchain.pem",
        "privateKey": "privkey.pem",
        "httpPort": ports.http,
        "certificateValidityPeriod": lifetime,
    }
    (folder / "pebble.json").write_text(json.dumps({"pebble": settings}))
    dns = [f"-dns01=127.0.0.1:{ports.dns}", f"-management=127.0.0.1:{ports.control}", f"-defaultIPv4={address}"]
    with (
        running(folder, "pebble-challtestsrv", *dns, "-defaultIPv6=", "-http01=", "-https01=", "-tlsalpn01="),
        running(
            folder,
            *["pebble", "-config=pebble.json", f"-dnsserver=127.0.0.1:{ports.dns}"],
            PEBBLE_VA_NOSLEEP="1",
            PEBBLE_WFE_NONCEREJECT="0",
        ),
    ):
        session = requests.Session()
        session.trust_env, session.verify = False, folder / "fullchain.pem"
        ports.root = until(lambda: session.get(f"https://127.0.0.1:{ports.roots}/roots/0").text)
        ports.flags = ["--domain", DOMAIN, "--https-listen", f"127.0.0.1:{ports.https}", "--acme-root", "fullchain.pem"]
        ports.flags += ["--acme-directory", f"https://127.0.0.1:{ports.acme}/dir"]
        yield ports


def secure(port, root, name=DOMAIN):
    connection = HTTPSConnection(name, port)
    plain = socket.create_connection(("127.0.0.1", port))
    connection.sock = ssl.create_default_context(cadata=root).wrap_socket(plain, server_hostname=name)
    return connection


def plain_reply(port, path="/"):
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", path)
    return connection.getresponse()


def session_cookie(connection):
    form = urlencode({"name": "Vera", "password": PASSWORD})
    connection.request("POST", "/form/sign-up", form, {"content-type": "application/x-www-form-urlencoded"})
    return next(cookie for cookie in connection.getresponse().headers.get_all("set-cookie") if "session" in cookie)


@needs_pebble
def test_a_certificate_is_fetched_and_outlasts_the_authority(tmp_path):
    with authority(tmp_path) as acme:
        flags = [*acme.flags, "--http-listen", f"127.0.0.1:{acme.http}"]
        with serving(tmp_path, *flags):
            assert "Secure" in session_cookie(until(lambda: secure(acme.https, acme.root)))
            redirect = plain_reply(acme.http, "/players?search=a")
            assert redirect.status == 308
            assert redirect.headers["location"] == f"https://{DOMAIN}:{acme.https}/players?search=a"
    with serving(tmp_path, *flags):
        assert secure(acme.https, acme.root).sock.getpeercert()["subjectAltName"] == (("DNS", DOMAIN),)


@needs_pebble
def test_a_certificate_is_renewed_while_the_server_runs(tmp_path):
    with (
        authority(tmp_path, lifetime=15) as acme,
        serving(tmp_path, *acme.flags, "--http-listen", f"127.0.0.1:{acme.http}"),
    ):

        def serial():
            return secure(acme.https, acme.root).sock.getpeercert()["serialNumber"]

        first = until(serial)
        assert until(lambda: serial() != first)


@needs_pebble
@pytest.mark.parametrize(("address", "cause"), [("", "DNS has no address"), ("127.0.0.1", "port 80 of")])
def test_a_failure_names_its_cause(tmp_path, address, cause):
    # The authority looks at a port on which nothing listens.
    port = free_port()
    with authority(tmp_path, address) as acme, serving(tmp_path, *acme.flags, "--http-listen", f"127.0.0.1:{port}"):
        while "on its way" in (said := plain_reply(port).read().decode()):
            time.sleep(0.2)
        assert cause in said


def test_ones_own_certificate_works_and_a_wrong_key_is_named(tmp_path):
    (tmp_path / "other").mkdir()
    for folder in [tmp_path, tmp_path / "other"]:
        write_certificate(folder)
    port = free_port()
    flags = ["--https-listen", f"127.0.0.1:{port}", "--http-listen", "127.0.0.1:0", "--tls-cert", "fullchain.pem"]
    with serving(tmp_path, *flags, "--tls-key", "privkey.pem"):
        assert "Secure" in session_cookie(secure(port, (tmp_path / "fullchain.pem").read_text(), "127.0.0.1"))
    words = [PROGRAMS / "kempelen", "serve", "--listen", "127.0.0.1:0", *flags, "--tls-key", "other/privkey.pem"]
    refused = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode and "the key is not this certificate's" in refused.stderr
