import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openBoard, takeBoard } from "../support/board.ts";
import { atBothSizes, choose, expect, inspect, open, PHONE, press, secondTab, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

async function resignAfterAMove(table: Table): Promise<void> {
  await table.play("e2e4");
  await expect(table.moves).toHaveCount(2);
  await press(table.page, "Resign");
  await press(table.page, "Yes, resign");
}

atBothSizes((size) => {
  test("a newcomer plays an opponent that fits, says how it felt, and is offered a weaker one", async ({ member }) => {
    const page = await member("Vera", size);
    await open(page, "/");
    await choose(page, "opponent", "engine");
    const engine = page.getByRole("combobox", { name: "Engine" });
    await expect(engine.locator("option:checked")).toHaveText("Fits me: Clubmate 1000");
    await inspect(page, "home-engine");

    const table = await Table.againstEngine(page, { level: "fitting" });
    await expect(page.locator(".seat.far")).toContainText("Clubmate 1000");
    await table.play("d2d4");
    await table.awaitTurn();
    await press(page, "Draw");
    await expect(page.locator(".game .notice")).toHaveText("Your opponent would rather play on.");
    await press(page, "Resign");
    await press(page, "Yes, resign");
    const answer = (name: string) => page.getByRole("button", { name });
    await expect(answer("Too hard")).toBeVisible();
    await Promise.all([answer("Too hard").dispatchEvent("click"), answer("Like a person").dispatchEvent("click")]);
    await expect(page.locator(".impression [aria-pressed=true]")).toHaveCount(2);
    await page.screenshot({ path: process.env.SCREENSHOTS && `screenshots/impression-${size.viewport?.width}.png` });
    await open(page, page.url());
    await expect(page.locator(".impression [aria-pressed=true]")).toHaveText(["Like a person", "Too hard"]);
    await inspect(page, "impression");

    await open(page, "/play");
    await expect(engine.locator("option:checked")).toHaveText("Fits me: Clubmate 800");
    await inspect(page, "new-game-engine");
    await open(page, "/@/Vera");
    await expect(page.locator(".standings .card", { hasText: "Engines" })).toContainText("1 game");
    await expect(page.locator(".standings .card", { hasText: "Rapid" })).toContainText("0 games");
    await inspect(page, "profile-engines");
  });
});

test("a mystery is revealed in both tabs once the answer gets through, and admins see it", async ({ member }) => {
  const [page, admin] = [await member("Vera", PHONE), await member("Wolfgang", { admin: true })];
  const table = await Table.againstEngine(page, { level: "mystery" });
  await resignAfterAMove(table);
  const tab = await secondTab(page, page.url());
  await expect(tab.locator(".seat.far .player-name")).toHaveText("Mystery opponent");
  await page.route("/form/impression", (route) => route.abort(), { times: 1 });
  await press(page, "Like a machine");
  await expect(page.locator(".impression")).toContainText("The server cannot be reached");
  await press(page, "Like a machine");
  await expect(page.locator(".impression")).toContainText(/It was (Clubmate|Kempelen level) \d/);
  await expect(tab.locator(".seat.far .player-name")).toContainText(/(Clubmate|Engine) \d/);
  await press(tab, "Like a person");
  await expect(tab.locator(".impression")).toContainText("that answer stands");

  await open(admin, "/admin/opponents");
  await expect(admin.locator("tbody tr")).toHaveText([/blind\s*0\s*1\s*0\s*0\s*0/]);
  await inspect(admin, "admin-opponents");
  expect(await (await admin.request.get("/admin/opponents.csv")).text()).toMatch(/,yes,0,machine,\n$/);
});

test("a newcomer plays a fitting opponent on the simulated robot, and is asked at its page", async ({ member }) => {
  const page = await member("Vera", PHONE);
  await openBoard(page, "Simulated board");
  const table = await takeBoard(page, "fitting", "white");
  await expect(page.locator(".seat.far")).toContainText("Clubmate 1000");
  await resignAfterAMove(table);
  await open(page, "/board/1/tablet");
  await press(page, "Fair");
  await expect(page.getByRole("button", { name: "Fair" })).toHaveAttribute("aria-pressed", "true");
  await inspect(page, "tablet-impression");
});

test("an opponent that the club has trained is offered until an admin removes it", async ({ site, member }) => {
  const [page, admin] = [await member("Vera"), await member("Wolfgang", { admin: true })];
  const file = join(site.folder, "old.pgn");
  writeFileSync(file, Array.from({ length: 12 }, (_, round) => `[White "N${round}"]\n\n1. b4 e5 *\n\n`).join(""));
  site.command(["import", file, "--collection", "Old"]);
  expect(site.command(["opponent", "train", "=Orang <b>", "--collection", "Old"])).toContain(
    "rated 1500, from 12 games",
  );

  await open(page, "/play");
  await page.getByRole("combobox", { name: "Engine" }).selectOption({ label: "=Orang <b>, about 1500" });
  await open(admin, "/admin/opponents");
  await inspect(admin, "admin-trained");
  admin.once("dialog", (dialog) => dialog.accept());
  await press(admin, "Remove");
  await expect(admin.getByText("=Orang <b>")).toBeHidden();
  await press(page, "Play");
  await expect(page.getByRole("alert")).toHaveText("That opponent has been removed. Choose another.");
  await open(page, "/play");
  await expect(page.getByRole("combobox", { name: "Engine" })).toHaveValue("fitting");
});

test("the analysis board shows what people of a rating would play", async ({ visitor }) => {
  const page = await visitor(PHONE);
  await open(page, "/analysis");
  await press(page, "People");
  const moves = page.locator(".people:not(.stale) li");
  await moves.filter({ hasText: "e4" }).getByRole("button").click();
  await moves.filter({ hasText: "e5" }).getByRole("button").click();
  await expect(moves.first()).toContainText("Nf3");
  await page.getByLabel("People who are rated").selectOption("2000");
  await expect(moves.first()).toContainText("Nf3");
  await expect(moves.filter({ hasText: "Qh5" })).toHaveCount(0);
  await page.getByLabel("People who are rated").selectOption("800");
  await expect(moves.filter({ hasText: "Qh5" })).toHaveCount(1);
  await inspect(page, "analysis-people");
});
