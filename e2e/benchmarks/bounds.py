"""Measures what the largest requests cost, and how costs grow. Usage: bounds.py FOLDER_WITH_THE_PROGRAMS"""

import itertools
import json
import random
import sqlite3
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import chess
from figures import Site, random_game

MEMORY_CAP_MB = 300
AT_ONCE = 30
MAX_PLIES, MAX_NOTE_BYTES, MAX_TAGS = 10_000, 700 << 10, 200

addresses = (f"10.0.{number // 250}.{number % 250 + 1}" for number in itertools.count())
address_lock = threading.Lock()


def ask(site: Site, path: str, body: str | None = None, packed: bool = False) -> tuple[int, int]:
    """The status and the size of the answer, for a visitor at an address of their own."""
    with address_lock:
        headers = {"x-forwarded-for": next(addresses), "accept-encoding": "gzip" if packed else "identity"}
    connection = HTTPConnection(site.host, timeout=120)
    connection.request("GET" if body is None else "POST", path, body, headers)
    response = connection.getresponse()
    return response.status, len(response.read())


def megabytes(site: Site, field: str) -> float:
    return int(Path(f"/proc/{site.server.pid}/status").read_text().split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def processor_seconds(site: Site) -> float:
    threads = Path(f"/proc/{site.server.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def forget_peak(site: Site) -> None:
    """Waits for freed memory to be given back first."""
    time.sleep(5)
    Path(f"/proc/{site.server.pid}/clear_refs").write_text("5")


@contextmanager
def capped_site(programs: Path) -> Iterator[Site]:
    """The server is killed, and so the run fails, if it ever holds more than the cap."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site, ended = Site(programs, folder, stack), threading.Event()

        def watch() -> None:
            while not ended.wait(0.02):
                if (peak := megabytes(site, "VmHWM")) > MEMORY_CAP_MB:
                    print(f"The server reached {peak:.0f} MB, and the cap is {MEMORY_CAP_MB}.")
                    site.server.kill()
                    return

        watcher = threading.Thread(target=watch)
        watcher.start()
        stack.callback(watcher.join)
        stack.callback(ended.set)
        yield site


def add_games(site: Site, pgn: str) -> None:
    Path(site.folder, "games.pgn").write_text(pgn)
    site.command("import", "games.pgn")


def shuffle(plies: int, note: str) -> str:
    return " ".join(f"{move} {note}" for move in itertools.islice(itertools.cycle(["Nf3", "Nf6", "Ng1", "Ng8"]), plies))


def largest_game() -> str:
    """Of all characters, < grows most in a page."""
    tags = "".join(f'[Tag{number} "{"<" * 70}"]\n' for number in range(MAX_TAGS))
    return f"{tags}\n{shuffle(MAX_PLIES, '{' + '<' * (MAX_NOTE_BYTES // MAX_PLIES) + '}')} *\n"


def measure_largest(programs: Path) -> None:
    pgn = largest_game()
    print(f"| The largest game | Processor time | Size | Peak with {AT_ONCE} at once | Their statuses |")
    print("|---|--:|--:|--:|---|")
    with capped_site(programs) as site, ThreadPoolExecutor(AT_ONCE) as pool:
        add_games(site, "\n".join(f'[Round "{number}"]\n' + pgn.split("\n", 1)[1] for number in range(10)))
        for path, body in [
            ("/archive/games/1", None),
            ("/analysis?game=archive-1", None),
            ("/api/analysis/pgn", pgn),
            ("/api/archive/games/1", None),
            ("/api/archive/export", None),
        ]:
            status, size = ask(site, path, body)
            if status != 200:
                raise RuntimeError(f"{path} answers {status}")
            before = processor_seconds(site)
            for _ in range(5):
                ask(site, path, body, packed=True)
            seconds = (processor_seconds(site) - before) / 5
            forget_peak(site)
            answers = [pool.submit(ask, site, path, body) for _ in range(AT_ONCE)]
            statuses = dict(Counter(answer.result()[0] for answer in answers))
            peak = megabytes(site, "VmHWM")
            print(f"| `{path}` | {seconds:.2f} s | {size / 1e6:.1f} MB | {peak:.0f} MB | {statuses} |")


def database(site: Site) -> sqlite3.Connection:
    return sqlite3.connect(Path(site.folder, "kempelen-data/kempelen.db"), timeout=30, isolation_level=None)


def annotated_game(site: Site, plies: int) -> str:
    add_games(site, f"{shuffle(plies, '{ A remark of the usual length, on a move. }')} *\n")
    return "/archive/games/1"


def searched_archive(site: Site, games: int) -> str:
    rng = random.Random(1)
    lines = [chess.Board().variation_san(map(chess.Move.from_uci, random_game(rng, 80))) for _ in range(50)]
    tags = (f'[Round "{number}"]\n[White "Player {rng.randrange(games // 20)}"]\n' for number in range(games))
    add_games(site, "".join(f"{pair}\n{rng.choice(lines)} 1-0\n\n" for pair in tags))
    return "/archive?player=player&sort=longest"


def member_with_games(site: Site, games: int) -> str:
    for name in ("Vera", "Judit"):
        site.sign_up(name)
    moves, rows = " ".join(random_game(random.Random(2), 80)), database(site)
    rows.execute(
        """WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?)
           INSERT INTO games (id, white_user, black_user, moves, result, reason, created_at, finished_at,
                              white_provisional, black_provisional, chess960, time_control, rated)
           SELECT printf('G%07d', n), 1, 2, ?, 'white_wins', 'resignation', n * 1e6, n * 1e6, 0, 0, 0, '180+2', 1
           FROM numbers""",
        (games, moves),
    )
    rows.execute("INSERT INTO rating_changes SELECT id, 1, 'blitz', 1500, 8, created_at FROM games")
    return "/@/Vera"


def chatty_game(site: Site, lines: int) -> str:
    member_with_games(site, 1)
    insert = (
        "INSERT INTO chat_lines (game_id, room, user_id, text, created_at) VALUES ('G0000001', 'spectator', 1, ?, 0)"
    )
    database(site).executemany(insert, [("x" * 140,)] * lines)
    return "/socket/game/G0000001"


def open_once(site: Site, path: str) -> None:
    if path.startswith("/socket"):
        with site.join(path.rsplit("/")[-1], "") as socket:
            while json.loads(socket.recv(30))["type"] != "chat":
                pass
    elif (status := ask(site, path)[0]) != 200:
        raise RuntimeError(f"{path} answers {status}")


def cost(programs: Path, prepare: Callable[[Site, int], str], size: int) -> tuple[float, float]:
    """Milliseconds of processor time for one request, and the megabytes by which a run of them raises the peak."""
    with capped_site(programs) as site:
        path = prepare(site, size)
        open_once(site, path)
        forget_peak(site)
        resident, before = megabytes(site, "VmRSS"), processor_seconds(site)
        for _ in range(40):
            open_once(site, path)
        return (processor_seconds(site) - before) / 40 * 1000, megabytes(site, "VmHWM") - resident


def measure_growth(programs: Path) -> None:
    print("| | Size | Time | Memory | At ten times the size | Time | Memory |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for name, prepare, usual in [
        ("A game, with a comment on each ply", annotated_game, 100),
        ("A search that every game matches", searched_archive, 20_000),
        ("A profile, by games played", member_with_games, 500),
        ("Joining a game, by lines of chat", chatty_game, 50),
    ]:
        costs = [(size, *cost(programs, prepare, size)) for size in (usual, 10 * usual)]
        print(f"| {name} |", " ".join(f"{size:,} | {ms:.1f} ms | {mb:.1f} MB |" for size, ms, mb in costs))


if __name__ == "__main__":
    measure_largest(Path(sys.argv[1]).resolve())
    measure_growth(Path(sys.argv[1]).resolve())
