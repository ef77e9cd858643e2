import { readFileSync } from "node:fs";
import { Chess, type Move } from "chess.js";
import { expect, hydrated, inspect, open, PHONE, press, test } from "../support/fixtures.ts";
import { PASSWORD } from "../support/site.ts";
import { Table } from "../support/table.ts";

/** Marches the king up the board, which a strong opponent soon punishes. */
function recklessMove(chess: Chess): Move {
  const daring = (move: Move) => (move.piece === "k" ? 10 + Number(move.to[1]) : move.from === "f2" ? 1 : 0);
  return chess.moves({ verbose: true }).reduce((best, move) => (daring(move) > daring(best) ? move : best));
}

test("a newcomer signs up and plays a rated game to its end while a friend watches", async ({ visitor }) => {
  const page = await visitor();
  await open(page, "/");
  await page.getByRole("link", { name: "Sign up to play" }).click();
  await page.getByLabel("Name").fill("Vera");
  await page.getByLabel("Password").fill(PASSWORD);
  await press(page, "Sign up");
  await expect(page.getByRole("heading", { name: "Welcome, Vera" })).toBeVisible();
  const table = await Table.againstEngine(page, { level: "8", clock: "300+3" });

  const friend = new Table(await visitor(PHONE));
  await open(friend.page, "/");
  await friend.page.getByRole("link", { name: /Engine 8.*Vera/ }).click();
  await expect(page.getByText("1 watching")).toBeVisible();

  for (let chess = new Chess(); !chess.isGameOver(); chess = await table.position()) {
    const { from, to, san } = recklessMove(chess);
    const ply = chess.history().length;
    await (ply % 4 ? table.click(from, to) : table.drag(from, to));
    await expect(friend.moves.nth(ply)).toHaveText(san);
    await expect(table.moves).toHaveCount(ply + 2);
  }
  const moves = await table.moves.allTextContents();
  for (const screen of [table, friend]) {
    await expect(screen.headline).toContainText("Black wins by checkmate");
    await expect(screen.moves).toHaveText(moves);
    // The loss was all but certain.
    await expect(screen.page.locator(".seat.near .change")).toHaveText("±0");
  }
  await inspect(page, "game-over");

  const download = friend.page.waitForEvent("download");
  await friend.page.getByRole("link", { name: "Download PGN" }).click();
  const saved = new Chess();
  saved.loadPgn(readFileSync(await (await download).path(), "utf8"));
  expect(saved.history()).toEqual(moves);
  expect(saved.getHeaders()).toMatchObject({ White: "Vera", Result: "0-1", WhiteRatingDiff: "+0" });
  expect(saved.getComments()[0].comment).toContain("[%clk 0:05:00]");

  await press(page, "Rematch");
  await expect(page.locator(".seat.near")).toContainText("Vera1500?");
  await expect(table.moves).toHaveCount(1);
  await friend.page.getByRole("link", { name: "Go to the rematch" }).click();
  await expect(friend.moves).toHaveCount(1);
  await page.getByRole("link", { name: "Kempelen", exact: true }).click();
  await expect(page.locator(".standings")).toContainText("Engines1500?1 game");
  await inspect(page, "home-member");
});

test("the board is in the first HTML, and games can be started with no script", async ({ member }) => {
  const page = await member("Vera", { javaScriptEnabled: false });
  await page.goto("/play");
  await press(page, "Play");
  await expect(page.getByRole("gridcell", { name: "e1, white king" })).toBeVisible();
  await expect(page.locator(".pieces .piece")).toHaveCount(32);
});

test("a game can be played by keyboard alone, and is announced", async ({ member }) => {
  const table = await Table.againstEngine(await member("Vera"), { rated: false });
  const { page } = table;
  const announcer = await page.locator("#announcer").elementHandle();
  const announced = () => announcer?.evaluate((region) => (region.isConnected ? region.textContent : "replaced"));

  await table.cell("e2").focus();
  for (const key of ["Enter", "ArrowUp", "ArrowUp"]) {
    await page.keyboard.press(key);
  }
  await expect(page.getByRole("gridcell", { name: "e4, possible move" })).toBeFocused();
  await page.keyboard.press("Enter");
  await expect(table.moves).toHaveCount(2);
  await expect.poll(announced).toMatch(/Black: \w+ from/);

  await table.type("Ke3");
  await expect(page.locator(".notice")).toHaveText("Ke3 is not a legal move here.");
  await table.type("p K");
  await expect(page.locator(".notice")).toHaveText("White king e1.");
  await table.type("nf3");
  await expect(table.moves).toHaveCount(4);
  await table.cell("d2").click();
  await inspect(page, "game");

  await page.locator(".moves").focus();
  await page.keyboard.press("ArrowLeft");
  await expect.poll(announced).toBe("White: knight from g1 to f3.");
  await page.keyboard.press("ArrowUp");
  await expect(table.cell("e2")).toHaveAccessibleName("e2, white pawn");
  await page.keyboard.press("f");
  await expect(page.getByRole("gridcell").first()).toHaveAccessibleName("h1, white rook");

  await press(page, "Take back");
  await expect(table.moves).toHaveCount(2);
  await press(page, "Resign");
  await press(page, "Yes, resign");
  await expect(table.headline).toContainText("Black wins by resignation");
});

test("taps move pieces on a phone, and a premove is played when the reply comes", async ({ member }) => {
  const page = await member("Vera", PHONE);
  let delivered = Promise.resolve();
  await page.routeWebSocket(/socket\/game/, (socket) => {
    socket.connectToServer().onMessage((message) => delivered.then(() => socket.send(message)));
  });
  const table = await Table.againstEngine(page);
  let deliver = () => {};
  await expect(page.locator(".game")).toHaveAttribute("data-link", "live");
  delivered = new Promise((resolve) => {
    deliver = resolve;
  });
  for (const square of ["e2", "e4", "g1", "f3"]) {
    await table.cell(square).tap();
  }
  await expect(page.locator(".cells .premove")).toHaveCount(2);
  deliver();
  await expect(table.moves.nth(2)).toHaveText("Nf3");
});

test("a move made while the server is dead is delivered, and none is lost", async ({ site, member }) => {
  const table = await Table.againstEngine(await member("Vera"));
  await table.drag("e2", "e4");
  await expect(table.moves).toHaveCount(2);
  const before = await table.moves.allTextContents();

  await site.crash();
  await expect(table.headline).toHaveText("Reconnecting…");
  await table.drag("g1", "f3");
  await site.start();
  await expect(table.moves).toHaveCount(4);

  await table.page.reload();
  await hydrated(table.page);
  expect((await table.moves.allTextContents()).slice(0, 3)).toEqual([...before, "Nf3"]);
  await table.awaitTurn();
});

test("a page that wakes catches up with what it missed", async ({ member, visitor }) => {
  const table = await Table.againstEngine(await member("Vera"));
  const sleeper = new Table(await visitor(PHONE));
  let sockets = 0;
  // The first socket answers pings but brings no news, as if it had died while the screen was off.
  await sleeper.page.routeWebSocket(/socket/, (socket) => {
    if (sockets++ > 0) {
      socket.connectToServer();
    } else {
      socket.onMessage(() => socket.send("{}"));
    }
  });
  await open(sleeper.page, table.page.url());
  await table.drag("e2", "e4");
  await expect(table.moves).toHaveCount(2);
  await expect(sleeper.moves).toHaveCount(0);
  await sleeper.page.evaluate(() => document.dispatchEvent(new Event("visibilitychange", { bubbles: true })));
  await expect(sleeper.moves).toHaveCount(2);
});

test("a fallen flag ends the game with the clock at zero", async ({ member }) => {
  const page = await member("Vera");
  const form = { opponent: "engine", level: "1", side: "white", clock: "3+0", rated: "true" };
  await open(page, await (await page.request.post("/form/new-game", { form })).json());
  const table = new Table(page);
  await table.drag("e2", "e4");
  await expect(table.headline).toContainText("Black wins on time");
  await expect(page.getByRole("timer", { name: "White's clock" })).toHaveText("0:00.0");
});
