"""The site behind nginx, configured as the manual says."""

import json
import shutil
import socket
import ssl
import subprocess
import time
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from conftest import PASSWORD, free_port, serving, until, write_certificate
from websockets.sync.client import connect

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
PROXY_PATIENCE = 10
pytestmark = pytest.mark.skipif(not NGINX, reason="needs nginx")


def write_configuration(folder, port, site_url):
    write_certificate(folder)
    recipe = (Path(__file__).parents[2] / "docs/nginx.conf").read_text()
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}").replace("http://127.0.0.1:8080", site_url)
    recipe = recipe.replace("/etc/letsencrypt/live/chess.example.org", str(folder))
    # For its default of 60 s.
    recipe = f"proxy_read_timeout {PROXY_PATIENCE}s;\n{recipe}"
    spools = "".join(f"{kind}_temp_path {kind};" for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    frame = "daemon off; master_process off; pid nginx.pid; error_log stderr; events {}"
    (folder / "nginx.conf").write_text(f"{frame} http {{ access_log off; {spools}\n{recipe} }}")


@pytest.fixture
def proxied(tmp_path):
    port = free_port()
    url = f"https://127.0.0.1:{port}"
    (tmp_path / "settings.toml").write_text(f'public_url = "{url}"\ntrusted_proxy = "127.0.0.1"\n')
    with serving(tmp_path, "--config", "settings.toml") as site:
        write_configuration(tmp_path, port, site.url)
        with subprocess.Popen([NGINX, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
            try:
                until(lambda: socket.create_connection(("127.0.0.1", port))).close()
                trust = ssl.create_default_context(cafile=tmp_path / "fullchain.pem")
                yield SimpleNamespace(site=site, url=url, port=port, trust=trust)
            finally:
                nginx.kill()


def log_in(connection, password, **headers):
    headers["content-type"] = "application/x-www-form-urlencoded"
    connection.request("POST", "/form/log-in", urlencode({"name": "Vera", "password": password}), headers)
    response = connection.getresponse()
    connection.close()
    return response.status, response.getheader("set-cookie", "")


def home_page(connection):
    connection.request("GET", "/")
    return connection.getresponse().read().decode()


def through_proxy(proxied, address="127.0.0.1"):
    return HTTPSConnection("127.0.0.1", proxied.port, source_address=(address, 0), context=proxied.trust)


def direct(proxied, address="127.0.0.1"):
    return HTTPConnection(proxied.site.url.removeprefix("http://"), source_address=(address, 0))


def test_cookies_links_and_sockets_follow_the_public_address(proxied):
    vera = proxied.site.client("Vera")
    status, cookie = log_in(through_proxy(proxied), PASSWORD, origin=proxied.url)
    assert status == 200 and "Secure" in cookie
    assert log_in(through_proxy(proxied), PASSWORD, origin=proxied.url.replace("https", "http"))[0] == 403
    status, lan_cookie = log_in(direct(proxied), PASSWORD, origin=proxied.site.url)
    assert status == 200 and "Secure" not in lan_cookie

    assert vera.account.get()["url"].startswith(proxied.url)
    assert f'content="{proxied.url}"' in home_page(direct(proxied))
    game = vera.challenges.create_ai(level=1, color="white")["id"]
    address = f"wss://127.0.0.1:{proxied.port}/socket/game/{game}"
    headers = {"cookie": cookie.split(";")[0]}
    with connect(address, ssl=proxied.trust, origin=proxied.url, additional_headers=headers, proxy=None) as line:
        assert json.loads(line.recv())["you"] == "white"


def test_limits_count_each_client_and_believe_only_the_proxy(proxied):
    proxied.site.client("Vera")
    guesses = [log_in(through_proxy(proxied, "127.0.0.2"), "guess")[0] for _ in range(10)]
    assert (guesses[0], guesses[-1]) == (401, 429)
    claim = {"x-forwarded-for": "127.0.0.4"}
    assert log_in(through_proxy(proxied, "127.0.0.2"), PASSWORD, **claim)[0] == 429
    assert log_in(direct(proxied, "127.0.0.5"), PASSWORD, **{"x-forwarded-for": "127.0.0.2"})[0] == 429
    assert log_in(through_proxy(proxied, "127.0.0.3"), PASSWORD)[0] == 200


def test_a_quiet_pgn_stream_outlives_the_proxys_timeout(proxied):
    connection = through_proxy(proxied)
    connection.request("GET", "/api/stream/broadcast/round/1.pgn")
    stream, began = connection.getresponse(), time.monotonic()
    while time.monotonic() - began < PROXY_PATIENCE + 2:
        assert stream.readline() == b" \n"
