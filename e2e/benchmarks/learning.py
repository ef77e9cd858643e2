"""Measures studies, puzzles and reviews. Usage: learning.py FOLDER_WITH_THE_PROGRAMS [GAMES.pgn UCI_ENGINE]

With games and a referee, it also asks that engine whether the puzzles and the marks are right.
"""

import base64
import json
import math
import random
import resource
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import chess
import chess.engine
import chess.pgn
from figures import Site
from websockets.sync.client import connect

CHAPTERS, MOVES, FOLLOWERS, EDITS = 64, 20_000, 50, 40
REVIEWED_GAMES = 12
REFEREE = chess.engine.Limit(nodes=3_000_000)
# The site's own curve, from centipawns to the share of the point.
CHANCES_PER_CENTIPAWN = 0.00421


def random_chapter(lots: random.Random) -> str:
    game = chess.pgn.Game()
    nodes: list[chess.pgn.GameNode] = [game]
    while len(nodes) <= MOVES / CHAPTERS + 1:
        node = lots.choice(nodes) if len(nodes) % 20 == 0 else nodes[-1]
        moves = [move for move in node.board().legal_moves if not node.has_variation(move)]
        nodes.append(
            node.add_variation(lots.choice(moves), comment="A remark." * (len(nodes) % 5 == 0)) if moves else game
        )
    return str(game)


def measure_study(site: Site, cookie: str) -> None:
    lots = random.Random(1)
    file = base64.b64encode("\n\n".join(random_chapter(lots) for _ in range(CHAPTERS)).encode()).decode()
    study = site.ask("/form/create-study", cookie, {"nonce": 1, "name": "Large", "file": file})
    site.ask("/form/study", cookie, {"id": study, "command": {"type": "set_audience", "audience": "public"}})
    began = time.perf_counter()
    site.request(f"/studies/{study}", cookie)
    print(
        f"A study of {CHAPTERS} chapters and {MOVES} moves is served in {1000 * (time.perf_counter() - began):.0f} ms"
    )

    chapter = site.ask(f"/data/study?id={study}", cookie)[1]["id"]
    with ExitStack() as stack:
        sockets = [stack.enter_context(connect(f"ws://{site.host}/socket/study/{study}")) for _ in range(FOLLOWERS)]
        board, path, delays = chess.Board(), [], []
        for nonce in range(EDITS):
            path.append(board.san_and_push(lots.choice(list(board.legal_moves))))
            began = time.perf_counter()
            edit = {"nonce": nonce, "path": path, "change": "add"}
            site.ask("/form/chapter", cookie, {"study": study, "chapter": chapter, "edit": edit})
            for socket in sockets:
                while json.loads(socket.recv())["type"] != "edited":
                    pass
            delays.append(1000 * (time.perf_counter() - began))
            time.sleep(0.2)
    print(
        f"The last of {FOLLOWERS} followers has a move after {statistics.median(delays):.0f} ms, at most {max(delays):.0f}"
    )


def chances(line: chess.engine.InfoDict) -> float:
    lead = max(-1000, min(1000, line["score"].relative.score(mate_score=10_000)))
    return 100 / (1 + math.exp(-CHANCES_PER_CENTIPAWN * lead))


def judge_puzzles(site: Site, games: Path, referee: chess.engine.SimpleEngine) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    puzzles = json.loads(site.command("puzzles", "find", str(games), "--json"))
    print(
        f"{len(puzzles)} puzzles in {resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before:.0f} s of one core"
    )
    gaps = []
    for puzzle in puzzles:
        best, second = referee.analyse(chess.Board(puzzle["fen"]), REFEREE, multipv=2)
        gaps.append(chances(best) - chances(second) if best["pv"][0].uci() == puzzle["solution"][0] else 0)
    agreed = [sum(gap >= least for gap in gaps) for least in (10, 15)]
    print(f"The referee has the first move best by 10 points in {agreed[0]}, and by 15 in {agreed[1]}", flush=True)


def judge_marks(site: Site, cookie: str, games: Path, referee: chess.engine.SimpleEngine) -> None:
    site.command("import", str(games))
    losses = []
    for found in site.ask("/api/archive/search", cookie)["games"][:REVIEWED_GAMES]:
        subject = f"archive-{found['id']}"
        site.request("/form/review", cookie, f"subject={subject}")
        while "done" not in (review := site.ask(f"/data/review?subject={subject}", cookie))[0]:
            time.sleep(1)
        played = [chess.Move.from_uci(step["uci"]) for step in review[1][1:] if "depth" not in step]
        for moment in review[0]["done"]["moments"]:
            if moment["fault"] != "inaccuracy":
                board = chess.Board(review[1][0]["fen"])
                for move in played[: moment["ply"]]:
                    board.push(move)
                best, made = (
                    referee.analyse(board, REFEREE, root_moves=among) for among in (None, [played[moment["ply"]]])
                )
                losses.append(chances(best) - chances(made))
                print(f"  {moment['loss']:.0f} / {losses[-1]:.0f}  {moment['explanation']['sentence']}", flush=True)
    agreed = [sum(loss >= least for loss in losses) for least in (5, 10)]
    print(
        f"Of {len(losses)} mistakes and blunders, the referee marks {agreed[0]}, and {agreed[1]} as mistakes or worse"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        site = Site(Path(sys.argv[1]).resolve(), folder, stack)
        cookie = site.sign_up("Vera")
        measure_study(site, cookie)
        if len(sys.argv) > 2:
            games, referee = (
                Path(sys.argv[2]).resolve(),
                stack.enter_context(chess.engine.SimpleEngine.popen_uci(sys.argv[3])),
            )
            judge_puzzles(site, games, referee)
            judge_marks(site, cookie, games, referee)


if __name__ == "__main__":
    main()
