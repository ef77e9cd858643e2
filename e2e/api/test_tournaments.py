"""berserk's calls for arenas and Swiss tournaments."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import berserk
import pytest


def organiser(site):
    client = site.client("Olga")
    site.command("user", "role", "Olga", "organiser")
    return client


def next_game(client):
    return next(event["game"] for event in client.board.stream_incoming_events() if event["type"] == "gameStart")


def play_fools_mate(players):
    # An arena pairs only those who listen for their games, so both must do that at once.
    with ThreadPoolExecutor() as pool:
        games = list(pool.map(next_game, players))
    by_color = {game["color"]: client for game, client in zip(games, players)}
    for color, move in zip(["white", "black"] * 2, ["f2f3", "e7e5", "g2g4", "d8h4"]):
        by_color[color].board.make_move(games[0]["id"], move)
    return games[0]


def eventually(read):
    for _ in range(300):
        if found := read():
            return found
        time.sleep(0.1)
    pytest.fail("it never happened")


def test_an_arena(site):
    olga, vera = organiser(site), site.client("Vera")
    with pytest.raises(berserk.exceptions.ResponseError, match="403"):
        vera.tournaments.create_arena(3, 0, 20)
    with pytest.raises(berserk.exceptions.ResponseError, match="no password"):
        olga.tournaments.create_arena(3, 0, 20, password="secret")
    arena = olga.tournaments.create_arena(1.5, 1, 20, name="Blitz", wait_minutes=0)
    assert (arena["clock"], type(arena["startsAt"])) == ({"limit": 90, "increment": 1}, datetime)
    for client in (olga, vera):
        client.tournaments.join_arena(arena["id"])
    game = play_fools_mate([olga, vera])
    assert (game["source"], game["tournamentId"]) == ("arena", arena["id"])

    eventually(lambda: next(vera.tournaments.stream_results(arena["id"]))["score"])
    assert [row["sheet"]["scores"] for row in vera.tournaments.stream_results(arena["id"], sheet=True)] == ["2", "0"]
    assert [row["id"] for row in vera.tournaments.get()["started"]] == [arena["id"]]
    vera.tournaments.withdraw_arena(arena["id"])
    olga.tournaments.terminate_arena(arena["id"])
    assert len(vera.tournaments.get_tournament(arena["id"])["podium"]) == 2
    assert '[Event "Blitz"]' in next(vera.tournaments.export_arena_games(arena["id"], as_pgn=True))
    for listed in (vera.tournaments.arenas_by_team("club"), vera.tournaments.tournaments_by_user("olga")):
        assert [row["fullName"] for row in listed] == ["Blitz"]


def test_a_swiss(site):
    olga, vera = organiser(site), site.client("Vera")
    swiss = olga.tournaments.create_swiss("club", 180, 2, 5)["id"]
    assert olga.tournaments.edit_swiss(swiss, 300, 0, 1, name="Rapid")["nbRounds"] == 1
    for client in (olga, vera):
        client.tournaments.join_swiss(swiss)
    vera.tournaments.withdraw_swiss(swiss)
    assert vera.tournaments.get_swiss(swiss)["nbPlayers"] == 1
    vera.tournaments.join_swiss(swiss)
    olga.tournaments.schedule_swiss_next_round(swiss, int(time.time() * 1000))
    game = play_fools_mate([olga, vera])

    eventually(lambda: vera.tournaments.get_swiss(swiss)["status"] == "finished")
    assert [row["points"] for row in vera.tournaments.stream_swiss_results(swiss)] == [1, 0]
    assert [found["id"] for found in vera.tournaments.export_swiss_games(swiss)] == [game["id"]]
    assert vera.tournaments.export_swiss_trf(swiss).startswith("012 Rapid")
    assert [row["name"] for row in vera.tournaments.swiss_by_team("club")] == ["Rapid"]
    olga.tournaments.terminate_swiss(olga.tournaments.create_swiss("club", 60, 0, 3)["id"])
    assert len(list(vera.tournaments.swiss_by_team("club"))) == 1
