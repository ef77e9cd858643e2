"""berserk, changed only in its base URL."""

import io
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timedelta

import berserk
import chess
import chess.pgn
import openapi_spec_validator
import pytest
import requests
from conftest import PASSWORD


def first(stream, **wanted):
    return next(item for item in stream if all(item.get(key) == value for key, value in wanted.items()))


def test_two_people_challenge_play_and_export_while_tv_follows(site):
    vera, judit = site.client("Vera"), site.client("Judit")
    game = vera.challenges.create("Judit", rated=True, clock_limit=600, clock_increment=5, color="white")["id"]
    assert [challenge["id"] for challenge in judit.challenges.get_mine()["in"]] == [game]
    judit.challenges.accept(game)
    tv, watched = vera.tv.stream_current_game(), vera.games.stream_game_moves(game)
    assert first(tv, t="featured")["d"]["id"] == game
    assert vera.tv.get_current_games()["rapid"]["gameId"] == game
    assert judit.games.get_ongoing()[0]["opponent"]["username"] == "Vera"

    states = judit.board.stream_game_state(game)
    assert next(states)["white"]["name"] == "Vera"
    vera.board.post_message(game, "Good luck")
    assert first(states, type="chatLine")["text"] == "Good luck"
    for client, move in zip([vera, judit] * 2, ["f2f3", "e7e5", "g2g4", "d8h4"]):
        client.board.make_move(game, move)
        assert first(tv, t="fen")["d"]["lm"] == move
    last = list(states)[-1]
    assert (last["status"], last["winner"], last["winc"]) == ("mate", "black", timedelta(seconds=5))
    assert [line["lm"] for line in watched if "lm" in line] == ["f2f3", "e7e5", "g2g4", "d8h4"]
    with pytest.raises(berserk.exceptions.ResponseError, match="400"):
        vera.board.make_move(game, "e2e4")

    exported = vera.games.export(game)
    assert (exported["moves"], exported["players"]["black"]["ratingDiff"]) == ("f3 e5 g4 Qh4#", 20)
    assert isinstance(exported["lastMoveAt"], datetime)
    [pgn] = vera.games.export_by_player("vera", as_pgn=True, rated=True, perf_type="rapid")
    assert chess.pgn.read_game(io.StringIO(pgn)).end().board().is_checkmate()
    assert [found["id"] for found in vera.games.export_multi(game, "Unknown1")] == [game]
    assert list(vera.games.export_by_player("vera", color="black")) == []
    for wanted, count in [({"analysed": True}, 0), ({"analysed": False}, 1), ({"perf_type": "chess960"}, 0)]:
        assert len(list(vera.games.export_by_player("vera", **wanted))) == count
    imported = vera.games.import_game(pgn)
    assert imported == vera.games.import_game(pgn) != vera.games.import_game("1. d4 *")
    assert imported["url"] == f"{site.url}/archive/games/{imported['id']}"
    assert vera.users.get_public_data("judit")["perfs"]["rapid"]["rating"] == 1520
    assert vera.users.get_rating_history("judit")[2]["points"][0].rating == 1520


def test_two_seeks_become_one_game(site):
    clients = [site.client("Vera"), site.client("Judit")]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda client: client.board.seek(15, 10), clients))
    [[one], [other]] = [client.games.get_ongoing() for client in clients]
    assert (one["gameId"], {one["color"], other["color"]}) == (other["gameId"], {"white", "black"})


def test_a_bot_plays_the_engine_from_a_position(site):
    bot = site.client("Turk")
    bot.account.upgrade_to_bot()
    assert bot.account.get()["title"] == "BOT"
    fen = "7k/8/8/8/8/8/R7/1R4K1 w - - 0 1"
    game = bot.challenges.create_ai(level=1, clock_limit=300, clock_increment=0, color="white", position=fen)["id"]
    events = bot.bots.stream_incoming_events()
    assert first(events, type="gameStart")["game"]["id"] == game
    assert bot.users.get_realtime_statuses("turk")[0]["online"] is True
    assert [user["username"] for user in bot.bots.get_online_bots()] == ["Turk"]

    states = bot.bots.stream_game_state(game)
    full = next(states)
    assert (full["variant"]["name"], full["initialFen"], full["black"]) == ("From Position", fen, {"aiLevel": 1})
    assert {"moves", "wtime", "btime", "winc", "binc", "status"} <= full["state"].keys()
    bot.bots.post_message(game, "Hello, everyone", spectator=True)
    bot.bots.make_move(game, "a2a7")
    first(states, moves="a2a7 h8g8")
    bot.bots.make_move(game, "b1b8")
    assert first(events, type="gameFinish")["game"]["status"]["name"] == "mate"


def test_the_robot_is_featured_and_broadcast(site):
    vera, judit = site.client("Vera"), site.client("Judit")
    judit.challenges.create_ai(level=8, clock_limit=300, clock_increment=0, color="white")
    tv = vera.tv.stream_current_game()
    first(tv, t="featured")

    browser = requests.Session()
    browser.post(f"{site.url}/form/log-in", data={"name": "Vera", "password": PASSWORD})

    def ask_board(request):
        while not (reply := browser.post(f"{site.url}/form/board", json={"id": 1, "request": request})).ok:
            time.sleep(0.2)
        return reply.json()

    game_request = {
        "opponent": {"kind": "engine", "level": 1},
        "side": "black",
        "time_control": "300+3",
        "rated": False,
    }
    ask_board({"type": "join", "game_request": game_request})
    game = ask_board({"type": "take_turn"})
    assert first(tv, t="featured")["d"]["id"] == game

    broadcast = vera.broadcasts.stream_round("1")
    # The first line may come while the robot is still moving. Another follows when a move can be made.
    for state in vera.board.stream_game_state(game):
        if state.get("state", state)["moves"]:
            with suppress(berserk.exceptions.ResponseError):
                vera.board.make_move(game, "a7a6")
                break
    assert game in next(pgn for pgn in broadcast if "a6" in pgn)
    assert "a6" in next(vera.broadcasts.get_round_pgns("1"))


def test_the_description_is_valid_openapi(site):
    openapi_spec_validator.validate(requests.get(f"{site.url}/api/openapi.json").json())


def test_an_open_challenge_is_played_by_two_others(site):
    organiser, vera, judit = site.client("Nona"), site.client("Vera"), site.client("Judit")
    challenge = organiser.challenges.create_open(clock_limit=300, clock_increment=3, rated=True)
    assert challenge["challenger"] is None and requests.get(challenge["urlBlack"]).status_code == 200
    vera.challenges.accept(challenge["id"])
    judit.challenges.accept(challenge["id"])
    assert judit.games.get_ongoing()[0]["opponent"]["username"] == "Vera"
    assert organiser.games.get_ongoing() == []


def test_a_game_by_days_is_shown_as_lichess_shows_it(site):
    vera, judit = site.client("Vera"), site.client("Judit")
    challenge = vera.challenges.create("Judit", rated=True, days=3, color="white")
    assert challenge["timeControl"] == {"type": "correspondence", "daysPerTurn": 3}
    judit.challenges.accept(challenge["id"])
    full = next(vera.board.stream_game_state(challenge["id"]))
    assert (full["daysPerTurn"], full["speed"]) == (3, "correspondence")
    (game,) = vera.games.get_ongoing()
    assert game["isMyTurn"] and 2 * 86_400 < game["secondsLeft"] <= 3 * 86_400
