import type { BrowserContextOptions, Page } from "@playwright/test";
import { openBoard, operate, takeBoard } from "../support/board.ts";
import { atBothSizes, choose, expect, inspect, LAPTOP, open, PHONE, press } from "../support/fixtures.ts";
import { test } from "../support/robot.ts";
import { Table } from "../support/table.ts";

type Member = (name: string, options?: BrowserContextOptions & { admin?: boolean }) => Promise<Page>;

/** Judit sits at the tablet with White, and is to move against Vera. */
async function beginGame(member: Member, size: BrowserContextOptions) {
  const operator = await member("Wolfgang", { admin: true });
  const host = new Table(await member("Judit", size));
  await open(host.page, await operate(operator));
  await choose(host.page, "handling", "robot");
  await press(host.page, "Sit down");
  const vera = await member("Vera", size);
  await openBoard(vera, "Hall");
  await vera.getByLabel("Stakes").selectOption("rated");
  const remote = await takeBoard(vera, "Judit, in person", "black");
  await host.play("e2e4");
  await remote.play("e7e5");
  await expect(host.moves).toHaveCount(2);
  await host.awaitTurn();
  return { operator, host, remote };
}

async function secondsLeft(table: Table): Promise<number> {
  const [minutes, seconds] = (await table.page.locator(".near .clock").innerText()).split(":").map(Number);
  return 60 * minutes + seconds;
}

atBothSizes((size) => {
  test("a frozen bridge costs no time, and a player's Stop gains none", async ({ robot, member }) => {
    const { host, remote } = await beginGame(member, size);
    for (const part of [".game > .board", ".near .clock", ".far .clock"]) {
      await expect(host.page.locator(part)).toBeInViewport({ ratio: 0.98 });
    }
    robot.freezeBridge(true);
    const before = await secondsLeft(host);
    await expect(host.headline).toContainText("Paused");
    expect(await secondsLeft(host)).toBeGreaterThanOrEqual(before - 1);
    await inspect(remote.page, "robot-fault");
    robot.freezeBridge(false);
    await host.awaitTurn();

    await press(host.page, "Stop");
    await expect(remote.page.locator(".robot-status")).toContainText("Judit has pressed Stop.");
    await expect(host.page.locator(".near .clock.running")).toBeVisible();
    await host.type("Nf3");
    await remote.play("b8c6");
    await press(host.page, "Resume");
    await expect
      .poll(() => robot.report())
      .toMatchObject({ board: "r1bqkbnr/pppp1ppp/2n5/4p3/4P3/5N2/PPPP1PPP/RNBQKB1R" });

    await robot.crashBridge();
    await press(remote.page, "Play on without the robot");
    await host.play("f1c4");
    await expect(remote.moves).toHaveCount(5);
  });
});

test("the tablet keeps its player's game when the board goes to the next", async ({ robot: _, member }) => {
  const { host, remote } = await beginGame(member, LAPTOP);
  const nona = await member("Nona");
  await openBoard(nona, "Hall");
  await nona.getByLabel("Opponent").selectOption("1");
  await press(nona, "Join the queue");
  host.page.once("dialog", (dialog) => dialog.accept());
  await press(host.page, "Leave the seat");
  await press(nona, "Start the game");
  await nona.waitForURL(/\/\w{8}$/);
  await host.play("g1f3");
  await open(host.page, host.page.url());
  await remote.play("b8c6");
  await expect(host.moves).toHaveCount(4);

  await press(remote.page, "Resign");
  await press(remote.page, "Yes, resign");
  await expect(host.headline).toContainText("White wins");
  await press(host.page, "Show the board's latest game");
  await expect(host.page.locator(".game")).toContainText("Nona");
});

test("people are told when their place, their clock or their board has gone", async ({ site, member }) => {
  const [vera, operator] = [await member("Vera", PHONE), await member("Wolfgang", { admin: true })];
  await openBoard(vera, "Simulated board");
  await expect(vera.getByRole("link", { name: "Sit at the board" })).toBeVisible();
  await open(operator, "/board/1/operate");
  await vera.getByRole("combobox", { name: "Clock" }).selectOption({ label: "15+10" });
  await operator.getByLabel("Clocks on offer").fill("5+3, 3+2");
  await press(operator, "Save");
  await expect(vera.getByText("“15+10” is no longer on offer")).toBeInViewport();

  await press(vera, "Join the queue");
  await expect(vera.locator(".queue")).toContainText("5+3");
  await expect(vera.getByRole("button", { name: "Start the game" })).toBeInViewport();
  await inspect(vera, "robot-call");
  await press(operator, "Skip the first");
  await expect(vera.getByText("An admin has taken you out of the queue.")).toBeInViewport();

  await press(vera, "Join the queue");
  site.command(["board", "add", "Hall"]);
  await expect(vera.getByText("This board has been replaced")).toBeVisible();
  await expect(vera.getByRole("button", { name: /Leave the queue|Start the game/ })).toHaveCount(0);
  await inspect(vera, "robot-gone");
  await vera.getByRole("link", { name: "Go to the live board" }).click();
  await expect(vera.locator(".robot-status h2")).toHaveText("Hall");
});
