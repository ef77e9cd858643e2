import { Chess, type Move } from "chess.js";
import { openBoard, operate, takeBoard } from "../support/board.ts";
import { choose, expect, inspect, open, PHONE, press } from "../support/fixtures.ts";
import { type Robot, test } from "../support/robot.ts";
import { Table } from "../support/table.ts";

/** White takes en passant, and each side castles and promotes with a capture. */
const GAME = "e4 Nf6 e5 d5 exd6 e5 dxc7 Bd6 cxb8=N O-O Nf3 e4 Be2 exf3 O-O fxg2 d4 gxf1=Q+".split(" ");

/** What a person does with the pieces to make a move. */
function handActions(move: Move): string[] {
  const rank = move.from[1];
  return [
    ...(move.captured ? [`${move.isEnPassant() ? move.to[0] + rank : move.to} off`] : []),
    ...(move.promotion
      ? [`${move.from} off`, `${move.color === "w" ? move.promotion.toUpperCase() : move.promotion} ${move.to}`]
      : [`${move.from} ${move.to}`]),
    ...(move.isKingsideCastle() ? [`h${rank} f${rank}`] : []),
  ];
}

async function expectPieces(robot: Robot, chess: Chess): Promise<void> {
  await expect.poll(() => robot.report()).toMatchObject({ board: chess.fen().split(" ")[0], collisions: 0 });
}

test("a new site has a simulated board that can be played on", async ({ member, visitor }) => {
  const [page, watcher] = [await member("Vera"), new Table(await visitor(PHONE))];
  await openBoard(watcher.page, "Simulated board");
  await inspect(watcher.page, "live-idle");
  await openBoard(page, "Simulated board");
  const table = await takeBoard(page, "1", "white");
  await table.awaitTurn();
  const restingMagnet = await watcher.page.locator(".magnet").getAttribute("style");
  await table.drag("e2", "e4");
  await expect(watcher.moves).toHaveCount(2);
  await table.awaitTurn();
  await expect(watcher.page.locator(".magnet")).not.toHaveAttribute("style", restingMagnet ?? "");
  await open(page, page.url());
  await expect(page.locator(".robot-status")).toContainText("2 watching");
  await table.play("g1f3");
  await expect(watcher.moves).toHaveCount(4);
  await inspect(page, "robot-game");
});

for (const [handling, hostColour] of [
  ["hand", "w"],
  ["robot", "b"],
]) {
  test(`a remote player meets the person at the board, whose pieces move by ${handling}`, async ({
    robot,
    member,
    visitor,
  }) => {
    const operator = await member("Wolfgang", { admin: true });
    const tablet = await operate(operator);
    await operator.close();

    const host = new Table(await member("Judit"));
    await open(host.page, tablet);
    await choose(host.page, "handling", handling);
    await press(host.page, "Sit down");
    const [page, watcher] = [await member("Vera"), new Table(await visitor(PHONE))];
    await openBoard(page, "Hall");
    await openBoard(watcher.page, "Hall");
    const remote = await takeBoard(page, "Judit, in person", hostColour === "w" ? "black" : "white");

    const chess = new Chess();
    for (const san of GAME) {
      const player = chess.turn() === hostColour ? host : remote;
      await expect(player.moves).toHaveCount(chess.history().length);
      await player.awaitTurn();
      await expectPieces(robot, chess);
      const move = chess.move(san);
      if (player === host && handling === "hand") {
        await robot.byHand(...handActions(move));
      }
      await player.drag(move.from, move.to);
      if (move.promotion) {
        await press(player.page, `Promote to ${move.promotion === "q" ? "queen" : "knight"}`);
      }
      await expect(watcher.moves.last()).toHaveText(san);
    }
    await expectPieces(robot, chess);
    if (handling === "hand") {
      await inspect(watcher.page, "live");
      await inspect(host.page, "tablet");
    }

    await press(page, "Resign");
    await press(page, "Yes, resign");
    await host.page.getByRole("button", { name: "Go ahead" }).waitFor();
    await expectPieces(robot, chess);
    await press(host.page, "Go ahead");
    await expectPieces(robot, new Chess());
    await expect(watcher.headline).toContainText("wins by resignation");
  });
}

test("a game outlasts a crashed bridge, a crashed server and a stop", async ({ site, robot, member }) => {
  const [page, operator] = [await member("Vera"), await member("Wolfgang", { admin: true })];
  await openBoard(page, "Hall");
  const table = await takeBoard(page, "1", "white");
  const playAndCheck = async () => {
    await table.awaitTurn();
    const before = await table.position();
    await table.type(before.moves()[0]);
    await expect(table.moves).toHaveCount(before.history().length + 2);
    await table.awaitTurn();
    await expectPieces(robot, await table.position());
  };
  await playAndCheck();

  await robot.crashBridge();
  await expect(table.headline).toContainText("Paused");
  await expect(page.locator(".robot-status")).toContainText("not connected");
  await expect(page.locator(".clock.running")).toHaveCount(0);
  await robot.startBridge();
  await playAndCheck();

  await site.crash();
  await expect(table.headline).toContainText("Reconnecting");
  await site.start();
  await playAndCheck();

  await operate(operator);
  await press(operator, "Stop");
  await expect(page.locator(".robot-status .state")).toHaveText("Needs help");
  await operator.getByLabel("Clocks on offer").fill("5+3, untimed");
  await operator.getByLabel("Keep opening hours").check();
  await press(operator, "Save");
  await operator.getByRole("button", { name: "Saved" }).waitFor();
  await inspect(operator, "operator");
  await press(operator, "The pieces stand as shown");
  await playAndCheck();

  await press(operator, "Stop");
  await expect(table.headline).toContainText("Paused");
  await press(operator, "Finish this game on screen");
  await expect(page.locator(".remark")).toContainText("without the robot");
  await table.type((await table.position()).moves()[0]);
  await expect(table.moves).toHaveCount(10);
});
