"""Measures the built site on loopback. Usage: figures.py FOLDER_WITH_THE_PROGRAMS"""

import gzip
import json
import os
import random
import select
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import chess
from websockets.sync.client import ClientConnection, connect

MEMBERS, GAMES, SLOW_GAMES = 10_000, 200_000, 100_000
# One member plays this share of all games, so that the slowest profile is measured too.
BUSIEST_SHARE = 0.025
PAGE_REQUESTS = 40
# A socket takes 50 messages a second.
MOVE_PAUSE = 0.025


@contextmanager
def running(folder: str, *words: str | Path) -> Iterator[subprocess.Popen[str]]:
    pipe, nothing = subprocess.PIPE, subprocess.DEVNULL
    with subprocess.Popen(words, cwd=folder, stdin=pipe, stdout=pipe, stderr=nothing, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


class Site:
    def __init__(self, programs: Path, folder: str, stack: ExitStack) -> None:
        self.programs, self.folder, self.stack = programs, folder, stack
        self.server = stack.enter_context(running(folder, programs / "kempelen", "serve", "--listen", "127.0.0.1:0"))
        self.host = next(line for line in self.server.stdout or [] if "running at" in line).split("//")[1].strip()

    def command(self, *words: str) -> str:
        command = [str(self.programs / "kempelen"), *words]
        return subprocess.check_output(command, cwd=self.folder, text=True).strip()

    def request(self, path: str, cookie: str = "", body: str | dict[str, Any] | None = None) -> tuple[bytes, str]:
        """Returns the body and any new cookie, and waits while the answer is that it is too early."""
        kind = "application/json" if isinstance(body, dict) else "application/x-www-form-urlencoded"
        text = json.dumps(body) if isinstance(body, dict) else body
        for _ in range(300):
            connection = HTTPConnection(self.host, timeout=30)
            headers = {"cookie": cookie, "content-type": kind, "accept-encoding": "gzip"}
            connection.request("GET" if body is None else "POST", path, text, headers)
            response = connection.getresponse()
            if response.status == 200:
                return response.read(), response.getheader("set-cookie", "").split(";")[0]
            time.sleep(0.1)
        raise RuntimeError(f"{path} answers {response.status}: {response.read()!r}")

    def ask(self, path: str, cookie: str, body: str | dict[str, Any] | None = None) -> Any:
        answer = self.request(path, cookie, body)[0]
        return json.loads(gzip.decompress(answer) if answer[:1] == b"\x1f" else answer)

    def sign_up(self, name: str) -> str:
        return self.request("/form/sign-up", body=f"name={name}&password=benchmark")[1]

    def join(self, game: str, cookie: str) -> ClientConnection:
        socket = connect(f"ws://{self.host}/socket/game/{game}", additional_headers={"cookie": cookie}, max_queue=None)
        self.stack.callback(socket.close)
        return socket


def report(what: str, seconds: list[float]) -> None:
    print(
        f"{what}: median {statistics.median(seconds) * 1000:.1f} ms, worst {max(seconds) * 1000:.1f} ms of {len(seconds)}"
    )


def random_game(rng: random.Random, plies: int) -> list[str]:
    """Moves that do not end the game."""
    board = chess.Board()
    while board.ply() < plies:
        board.push(rng.choice(list(board.legal_moves)))
        if board.is_game_over(claim_draw=True):
            board.reset()
    return [move.uci() for move in board.move_stack]


def send_move(socket: ClientConnection, ply: int, uci: str) -> tuple[float, float]:
    """When the move was sent and when it was acknowledged. It is sent again while the game is held."""
    for _ in range(2000):
        time.sleep(MOVE_PAUSE)
        sent = time.perf_counter()
        socket.send(json.dumps({"type": "move", "ply": ply, "uci": uci}))
        while (kind := json.loads(socket.recv(30))["type"]) not in ("ack", "refused"):
            pass
        if kind == "ack":
            return sent, time.perf_counter()
    raise RuntimeError(f"{uci} was never accepted")


def measure_footprint(site: Site) -> None:
    time.sleep(10)
    status = Path(f"/proc/{site.server.pid}/status").read_text()
    resident, in_files = (int(status.split(field)[1].split()[0]) / 1000 for field in ("VmRSS:", "RssFile:"))
    print(f"Resident when idle: {resident:.0f} MB, of which {in_files:.0f} MB are mapped files")


def measure_moves(site: Site, cookies: list[str]) -> None:
    form = "opponent=friend&side=white&clock=1800%2B0&rated=true"
    game = site.ask("/form/new-game", cookies[0], form).rsplit("/")[-1]
    with connect(f"ws://{site.host}/socket/member", additional_headers={"cookie": cookies[0]}) as presence:
        presence.recv(30)
        site.ask("/form/challenge", cookies[1], {"id": game, "answer": {"type": "accept"}})
    sockets = [site.join(game, cookie) for cookie in cookies]
    times = [send_move(sockets[ply % 2], ply, uci) for ply, uci in enumerate(random_game(random.Random(1), 200))]
    report("Move to acknowledgement", [acknowledged - sent for sent, acknowledged in times])


def tap_serial_line(port: str, writes: list[float]) -> str:
    """Returns a port that leads to `port`, and notes the time of each write to it."""
    (near, far), robot = os.openpty(), os.open(port, os.O_RDWR | os.O_NOCTTY)
    tty.setraw(far)
    tty.setraw(robot)

    def relay() -> None:
        try:
            while ready := select.select([near, robot], [], [])[0]:
                if ready[0] == near:
                    writes.append(time.perf_counter())
                os.write(robot if ready[0] == near else near, os.read(ready[0], 256))
        except OSError:
            pass  # The simulator has ended.

    threading.Thread(target=relay, daemon=True).start()
    return os.ttyname(far)


def measure_robot(site: Site, cookies: list[str]) -> None:
    bridge, token = site.programs / "kempelen-bridge", site.command("board", "add", "Bench")
    writes: list[float] = []
    simulator = site.stack.enter_context(
        running(site.folder, bridge, "simulate", "--robot", "knightr0", "--speed", "50")
    )
    port = tap_serial_line(next(iter(simulator.stdout or [])).strip(), writes)
    words = ["run", "--server", f"http://{site.host}", "--token", token, "--robot", "knightr0", "--port", port]
    process = site.stack.enter_context(running(site.folder, bridge, *words))

    def ask(cookie: str, request: dict[str, Any]) -> Any:
        return site.ask("/form/board", cookie, {"id": 2, "request": request})

    ask(cookies[1], {"type": "sit", "code": "", "handling": "by_robot"})
    ask(
        cookies[0],
        {
            "type": "join",
            "game_request": {"opponent": {"kind": "seated"}, "side": "white", "time_control": "900+10", "rated": False},
        },
    )
    game = ask(cookies[0], {"type": "take_turn"})
    sockets = [site.join(game, cookie) for cookie in cookies]
    sent = [send_move(sockets[ply % 2], ply, uci)[0] for ply, uci in enumerate(random_game(random.Random(2), 60))]
    time.sleep(1)
    report(
        "Move sent to first serial byte", [next(write for write in writes if write > start) - start for start in sent]
    )
    status = Path(f"/proc/{process.pid}/status").read_text()
    print(f"The bridge's peak resident size: {int(status.split('VmHWM:')[1].split()[0]) / 1000:.0f} MB")


def fill(database: sqlite3.Connection) -> None:
    rng, now = random.Random(3), int(time.time() * 1000)
    lines = [" ".join(f"{uci}:60000" for uci in random_game(rng, 80)) for _ in range(20)]
    ids = range(100, 100 + MEMBERS)
    database.executemany(
        "INSERT INTO users (id, name, name_key, password_hash, admin, created_at) VALUES (?1, 'member' || ?1, 'member' || ?1, 'x', 0, 0)",
        ((member,) for member in ids),
    )
    for speed in ("bullet", "blitz", "rapid", "classical"):
        ratings = ((member, speed, int(rng.gauss(1500, 250)), rng.randrange(40)) for member in ids)
        database.executemany("INSERT INTO ratings VALUES (?, ?, ?, 2000, ?)", ratings)
    for number in range(GAMES):
        players = rng.sample(ids[1:], 2)
        if rng.random() < BUSIEST_SHARE:
            players[number % 2] = ids[0]
        game, at = f"G{number:07}", now - (GAMES - number) * 300_000
        database.execute(
            """INSERT INTO games (id, white_user, black_user, moves, result, created_at, finished_at, white_rating,
                   black_rating, white_provisional, black_provisional, chess960, time_control, rated, reason)
               VALUES (?, ?, ?, ?, ?, ?, ?, 1500, 1500, 0, 0, 0, '180+2', 1, 'resignation')""",
            (game, *players, rng.choice(lines), rng.choice(["white_wins", "black_wins"]), at, at),
        )
        entries = ((game, player, int(rng.gauss(1500, 40)), at) for player in players)
        database.executemany("INSERT INTO rating_changes VALUES (?, ?, 'blitz', ?, 8, ?)", entries)
    database.commit()
    database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def measure_pages(site: Site, admin: str) -> None:
    fill(sqlite3.connect(Path(site.folder, "kempelen-data/kempelen.db"), timeout=30))
    print(f"With {MEMBERS} members and {GAMES} games, {GAMES * BUSIEST_SHARE:.0f} of them member100's:")
    profiles = ["/", "/@/member5000", "/@/member100", "/@/member100?page=200", "/players", "/players?q=999"]
    for path in [*profiles, "/admin", "/admin/members?q=9999", "/admin/games", "/admin/chat", "/admin/audit"]:
        times = []
        for _ in range(PAGE_REQUESTS):
            began = time.perf_counter()
            site.request(path, admin)
            times.append(time.perf_counter() - began)
        report(f"  {path}", times)


def measure_slow_games(programs: Path) -> None:
    """Copies one real game with its timers, and compares the memory of a server that starts with and without the copies."""
    with tempfile.TemporaryDirectory() as folder:
        with ExitStack() as stack:
            site = Site(programs, folder, stack)
            cookies = [site.sign_up("Vera"), site.sign_up("Judit")]
            game = site.ask("/form/new-game", cookies[0], "opponent=friend&side=white&clock=days-3&rated=true")[-8:]
            site.ask("/form/challenge", cookies[1], {"id": game, "answer": {"type": "accept"}})
            for ply, uci in enumerate(random_game(random.Random(4), 40)):
                send_move(site.join(game, cookies[ply % 2]), ply, uci)
            time.sleep(2)
        for copies in (0, SLOW_GAMES):
            with sqlite3.connect(Path(folder, "kempelen-data/kempelen.db")) as database:
                for table, key in [("games", "id"), ("timers", "subject")]:
                    columns = [row[1] for row in database.execute(f"PRAGMA table_info({table})")]
                    values = ", ".join("?1" if column == key else column for column in columns)
                    copy = f"INSERT INTO {table} SELECT {values} FROM {table} WHERE rowid = ?2"
                    (row,) = database.execute(f"SELECT rowid FROM {table} WHERE {key} = ?", [game]).fetchone()
                    database.executemany(copy, ((f"S{number:07}", row) for number in range(copies)))
            with ExitStack() as stack:
                print(f"With {copies + 1} slow games:", end=" ")
                measure_footprint(Site(programs, folder, stack))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Site(Path(sys.argv[1]).resolve(), folder, stack)
        cookies = [site.sign_up("Vera"), site.sign_up("Judit")]
        site.command("user", "role", "Judit", "admin")
        measure_moves(site, cookies)
        measure_footprint(site)
        measure_robot(site, cookies)
        measure_pages(site, cookies[1])
    measure_slow_games(site.programs)


if __name__ == "__main__":
    main()
