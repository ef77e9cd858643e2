import type { Page } from "@playwright/test";
import { atBothSizes, choose, expect, hydrated, inspect, menu, open, press, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

/** Holds back the matching requests, and returns what lets them go. */
async function holdBack(page: Page, url: RegExp): Promise<() => void> {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(url, (route) => released.then(() => route.continue()));
  return release;
}

const alerts = (page: Page) => page.getByRole("main").getByRole("alert").filter({ hasText: /./ });

atBothSizes((size) => {
  test("a control is off while its request is under way, and a failure is shown beside it", async ({ member }) => {
    const [vera, judit] = [await member("Vera", size), await member("Judit")];
    await open(vera, "/play?challenge=Judit");
    await choose(vera, "clock", "custom");
    await vera.getByLabel("Seconds a move").fill("1e1");
    await inspect(vera, "new-game");
    const release = await holdBack(vera, /form\/new-game/);
    await press(vera, "Send the challenge");
    const send = vera.getByRole("button", { name: "Send the challenge" });
    await expect(send).toBeDisabled();
    await expect(send).toBeFocused();
    await vera.getByLabel("Their name").press("Enter");
    release();
    await expect(send).toBeEnabled();
    await open(judit, "/");
    await expect(judit.locator(".challenges .card")).toHaveText([/Vera challenges you.*20\+10/]);
    await expect(judit.locator(".online")).toContainText("JuditVera");
    await inspect(judit, "home-challenged");

    await vera.locator(".tray").getByRole("link").click();
    await press(judit, "Decline");
    await expect(vera.getByRole("heading", { name: "This challenge has been declined" })).toBeVisible();

    await open(vera, "/settings");
    await vera.context().setOffline(true);
    await vera.getByLabel("Allow premoves").click();
    await expect(alerts(vera)).toContainText("cannot be reached");
    await expect(alerts(vera)).toBeInViewport();
    await expect(vera.getByLabel("Allow premoves")).toBeChecked();
  });

  test("what is typed and sent before the wasm has loaded arrives", async ({ member }) => {
    const [vera, judit] = await Table.underWay(await member("Vera", size), await member("Judit"));
    const release = await holdBack(vera.page, /\.wasm$/);
    await vera.page.reload({ waitUntil: "commit" });
    await vera.page.getByLabel("Write a message").fill("Not sent yet");
    await vera.type("Nf3");
    release();
    await expect(judit.moves).toHaveCount(3);
    await expect(vera.page.getByLabel("Write a message")).toHaveValue("Not sent yet");
    await vera.page.reload();
    await expect(vera.page.getByLabel("Write a message")).toHaveValue("Not sent yet");
  });

  test("an admin's outcomes appear in their rows, and what is final asks first", async ({ site, member, visitor }) => {
    const admin = await member("Wolfgang", { admin: true, ...size });
    for (const name of ["Vera", "Judit", "Nona"])
      site.command(["user", "add", name, "--password-stdin"], "correct horse");
    await open(admin, "/admin/members");
    const row = (name: string) => admin.locator(".rows > li", { has: admin.getByRole("link", { name }) });
    await row("Vera").getByRole("button", { name: "Reset link" }).dblclick({ delay: 150 });
    const link = await row("Vera").getByLabel("Pass this link on to Vera").inputValue();
    await inspect(admin, "admin-reset-link");
    const questions: string[] = [];
    admin.on("dialog", (dialog) => questions.push(dialog.message()) && dialog.dismiss());
    await row("Wolfgang").getByRole("button", { name: "Suspend" }).click();
    expect(questions).toEqual([expect.stringContaining("Suspend yourself, Wolfgang?")]);
    await open(admin, "/admin/audit");
    await expect(admin.locator(".rows > li", { hasText: /reset|suspended/ })).toHaveCount(1);

    const stranger = await visitor(size);
    site.command(["user", "reset-link", "Vera"]);
    await open(stranger, link);
    await expect(alerts(stranger)).toContainText("link");
    await expect(stranger.getByLabel("Password")).toHaveCount(0);
    await open(admin, "/admin/club");
    await Promise.all([admin.waitForResponse("**/form/admin"), admin.getByLabel("By invitation").check()]);
    await open(stranger, "/signup");
    await expect(alerts(stranger)).toContainText("takes an invitation");
    await expect(stranger.getByLabel("Password")).toHaveCount(0);
    await inspect(stranger, "signup-closed");
  });

  test("the archive keeps a faulty paste, and shows the search that is applied", async ({ member }) => {
    const page = await member("Wolfgang", { admin: true, ...size });
    await open(page, "/archive/collections");
    const pgn = '[White "Lind"] 1. e4 e5 2. Nf3 1-0\n\n[White "Okoro"] 1. e4 e5 2. Nf4 0-1';
    await page.getByLabel("Or paste PGN").fill(pgn);
    await press(page, "Import");
    await expect(page.getByText("1 imported, 0 duplicates, 1 rejected")).toBeVisible();
    await expect(page.getByLabel("Or paste PGN")).toHaveValue(pgn);
    await page.getByLabel("Or paste PGN").fill(pgn.replace("Nf4", "Nc3"));
    await press(page, "Import");
    await expect(page.getByLabel("Or paste PGN")).toHaveValue("");

    const [results, table] = [page.locator(".archive-results"), new Table(page)];
    await open(page, "/archive?collection=imported+games");
    await page.getByRole("combobox", { name: "Player" }).fill("Lind");
    await expect(page.getByText("Not applied yet")).toBeVisible();
    await table.drag("e2", "e4");
    await expect(page).toHaveURL(/(?=.*player=Lind)(?=.*collection=\d)(?=.*fen=)/);
    await expect(results).not.toContainText("Okoro");
    await table.drag("e7", "e5");
    await expect(page).toHaveURL(/4p3/);
    await page.reload();
    await hydrated(page);
    await press(page, "Take back");
    await expect(table.cell("e7")).toHaveAccessibleName("e7, black pawn");
    await expect(table.cell("e4")).toHaveAccessibleName("e4, white pawn");

    await page.context().setOffline(true);
    await page.getByRole("combobox", { name: "Player" }).fill("Okoro");
    await press(page, "Search");
    await expect(results).toContainText("cannot be reached");
    await page.context().setOffline(false);
    await press(page, "Search");
    await expect(results).toContainText("Okoro");
  });

  test("an analysis outlasts a new board and a closed tab, and Space plays the best move", async ({ visitor }) => {
    const page = await visitor(size);
    const moves = (page: Page) => page.locator(".archive-notation");
    await open(page, "/analysis");
    await new Table(page).drag("e2", "e4");
    await press(page, "New board");
    await expect(moves(page)).not.toContainText("e4");
    await press(page, "Bring back the earlier board");
    await expect(moves(page)).toContainText("e4");

    const tab = await page.context().newPage();
    await page.close();
    await open(tab, "/analysis");
    await expect(moves(tab)).toContainText("e4");
    await press(tab, "Last position");
    await tab.getByLabel("Engine").check();
    await expect(tab.locator(".lines li strong").first()).toHaveText(/\d/);
    await tab.keyboard.press("Space");
    await expect(tab.getByRole("textbox", { name: "FEN" })).toHaveValue(/ w KQkq /);
    await expect(tab.getByLabel("Engine")).toBeChecked();
  });

  test("a pasted game outlasts a closed tab, but not logging out", async ({ member }) => {
    const page = await member("Vera", size);
    await open(page, "/analysis");
    await page.getByRole("textbox", { name: "PGN" }).fill("1. e4 e5 2. Ke3");
    await press(page, "Load PGN");
    await expect(alerts(page)).toContainText("Ke3");
    await open(page, "/analysis");
    await expect(page.getByRole("textbox", { name: "PGN" })).toHaveValue("1. e4 e5 2. Ke3");
    await menu(page, "Log out");
    await page.waitForURL("/");
    expect(await page.evaluate(() => JSON.stringify(localStorage))).not.toContain("Ke3");
  });
});
