import type { Page } from "@playwright/test";
import { openBoard, operate, takeBoard } from "../support/board.ts";
import { test as base, expect, inspect, open, PHONE, press } from "../support/fixtures.ts";
import { Person } from "../support/person.ts";
import { Robot } from "../support/robot.ts";
import { Table } from "../support/table.ts";

const test = base.extend<{ person: Person }>({
  person: async ({ site }, use) => {
    const person = new Person(site);
    await use(person);
    await person.leave();
  },
});

/** Waits until the camera has learnt the pieces, and seats a member. */
async function sitDown(operator: Page, page: Page): Promise<Table> {
  const tablet = await operate(operator);
  await operator.getByText("The camera sees the pieces where they belong").waitFor();
  await open(page, tablet);
  await press(page, "Sit down");
  await page.getByRole("button", { name: "Leave the seat" }).waitFor();
  return new Table(page);
}

test("a remote player meets a person whose moves arrive only as camera pictures", async ({ person, member }) => {
  person.watch();
  const operator = await member("Wolfgang", { admin: true });
  const host = await sitDown(operator, await member("Judit"));
  await operator.close();
  const page = await member("Vera");
  await openBoard(page, "Hall");
  const remote = await takeBoard(page, "Judit, in person", "black");
  const exchange = async (actions: string[], san: string, reply: string) => {
    await person.does(...actions);
    await expect(remote.moves.last()).toHaveText(san);
    await remote.play(reply);
    await expect(host.page.locator(".errand")).toContainText(`from ${reply.slice(0, 2)} `);
  };

  await host.awaitTurn();
  await exchange(["move e2e4"], "e4", "g8f6");
  await inspect(host.page, "tablet-errand");
  await exchange(["move g8f6", "move e4e5"], "e5", "d7d5");

  await person.does("move d7d5", "remove b1");
  await expect(host.page.getByText("The pieces do not match the game. Check b1.")).toBeVisible();
  await inspect(host.page, "tablet-repair");
  await person.does("put N b1");
  await expect(host.page.locator(".comparison")).toHaveCount(0);

  await exchange(["remove d5", "move e5d6"], "exd6", "e7e5");
  await exchange(["move e7e5", "move d6c7"], "dxc7", "f8d6");
  await person.does("move f8d6", "move c7b8n");
  await host.page.getByText("Which move was that?").waitFor();
  await inspect(host.page, "tablet-question");
  await press(host.page, "Promote to knight");
  await expect(remote.moves).toHaveText("e4 Nf6 e5 d5 exd6 e5 dxc7 Bd6 cxb8=N".split(" "));

  await person.does("cover");
  await expect(host.page.getByText("The camera is covered")).toBeVisible();
});

test("two people at a board are broadcast, and an admin can move its grid", async ({ person, member, visitor }) => {
  person.watch();
  const operator = await member("Wolfgang", { admin: true });
  const host = await sitDown(operator, await member("Judit"));
  const corner = operator.getByRole("button", { name: "Corner a1" });
  const found = (await corner.getAttribute("style")) ?? "";
  await operator.getByAltText("What the camera sees").evaluate((picture: HTMLImageElement) => picture.decode());
  await inspect(operator, "operator-grid");
  await press(operator, "Turn");
  await expect(operator.getByRole("button", { name: "Corner a8" })).toHaveAttribute("style", found);
  for (let turns = 0; turns < 3; turns++) {
    await press(operator, "Turn");
  }
  await corner.hover();
  const { x = 0, y = 0, width = 0, height = 0 } = (await corner.boundingBox()) ?? {};
  await operator.mouse.down();
  await operator.mouse.move(x + width / 2 + 2, y + height / 2);
  await operator.mouse.up();
  await press(operator, "Use these corners");
  await expect(operator.getByRole("button", { name: "Use these corners" })).toHaveCount(0);
  await open(operator, operator.url());
  await expect(corner).not.toHaveAttribute("style", found);
  await operator.getByText("The camera sees the pieces where they belong").waitFor();
  await operator.close();

  await host.page.getByLabel("Opponent").selectOption({ label: "A guest, across the board" });
  await press(host.page, "Join the queue");
  const watcher = new Table(await visitor(PHONE));
  await openBoard(watcher.page, "Hall");
  await host.awaitTurn();
  for (const [uci, san] of [
    ["d2d4", "d4"],
    ["e7e5", "e5"],
    ["d4e5", "dxe5"],
  ]) {
    await person.does(`move ${uci}`);
    await expect(watcher.moves.last()).toHaveText(san);
  }
  await press(host.page, "Enter the result");
  await inspect(host.page, "tablet-shared");
  await press(host.page, "White wins");
  await expect(watcher.headline).toContainText("White wins");
});

test("the game pauses when the camera does not see the robot's piece arrive", async ({ site, person, member }) => {
  // The pictures are not of the simulated robot's table, so in them its magnet has lost the piece.
  const robot = new Robot(site);
  await robot.startBridge("--camera", person.camera, "--see");
  try {
    const page = await member("Wolfgang", { admin: true });
    const operator = await page.context().newPage();
    await operate(operator);
    await operator.getByText("The camera sees the pieces where they belong").waitFor();
    await openBoard(page, "Hall");
    const table = await takeBoard(page, "1", "white");
    await table.play("e2e4");
    await expect(page.locator(".robot-status")).toContainText("Squares to check: e2, e4.");
    await expect(table.moves).toHaveCount(1);
    await person.does("move e2e4");
    await press(operator, "Resume");
    await expect(table.moves).toHaveCount(2);
  } finally {
    await robot.remove();
  }
});

test("a sensor board plugged into the browser plays on any game page", async ({ member }) => {
  const table = await Table.againstEngine(await member("Vera"));
  const { keyboard } = table.page;
  const firstCell = await table.page.getByRole("gridcell").first().getAttribute("data-square");
  await table.awaitTurn();
  // The tactile board, with a stray press between the two that count.
  for (const square of ["g1", "b6", "f3"]) {
    await keyboard.type(square);
    await table.page.waitForTimeout(400);
  }
  await expect(table.moves.first()).toHaveText("Nf3");
  await expect(table.moves).toHaveCount(2);
  await table.awaitTurn();
  // The reed board, with a pawn that is slid. Dispatched together, as no busy machine can come between real keys.
  await table.page.evaluate(() => {
    for (const key of "f7f6h2h3h2h4") {
      window.dispatchEvent(new KeyboardEvent("keydown", { key }));
    }
  });
  await expect(table.moves.nth(2)).toHaveText("h4");
  await expect(table.page.getByRole("gridcell").first()).toHaveAttribute("data-square", firstCell ?? "");
});
