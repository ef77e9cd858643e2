import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inspect, open, PHONE, press, test } from "../support/fixtures.ts";

const shuffle = (plies: number) => "Nf3 Nf6 Ng1 Ng8 ".repeat(plies / 4);

test("a game at the limit opens, steps and downloads, and a larger one is refused with its text kept", async ({
  site,
  visitor,
}) => {
  site.command(["import", "-"], `[White "Lind, Vera"]\n\n{ <b>${"word ".repeat(20_000)} } ${shuffle(10_000)} *`);
  const page = await visitor(PHONE);
  await open(page, "/archive/games/1");
  const current = page.locator(".archive-notation [aria-current]");
  await expect(page.locator(".archive-notation .comment")).toContainText("<b>word");
  await page.locator('.archive-notation [data-step="9999"]').click();
  await expect(current).toHaveText("5000. Ng1");
  await page.keyboard.press("ArrowRight");
  await expect(current).toHaveText("Ng8");

  await open(page, "/analysis?game=archive-1&ply=9999");
  await expect(current).toHaveText("5000. Ng1");
  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download", exact: true }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toContain("5000. Ng1 Ng8");

  await open(page, "/analysis");
  const field = page.getByLabel("PGN", { exact: true });
  await field.fill(shuffle(10_004));
  await press(page, "Load PGN");
  await expect(page.getByText("more than the limit of 10000 moves")).toBeVisible();
  await expect(field).toHaveValue(shuffle(10_004));
  const file = { name: "all.pgn", mimeType: "text/plain", buffer: Buffer.from(shuffle(2_000_000)) };
  await page.locator(".transfer input[type=file]").setInputFiles(file);
  await expect(page.getByText("may hold 1 MiB")).toBeVisible();
});

test("a game that an earlier version stored past the limits opens in part, and says so", async ({ site, visitor }) => {
  await site.crash();
  const sample = join(import.meta.dirname, "../../server/tests/releases/0.1.0-oversized-games.tar.gz");
  execFileSync("tar", ["-xzf", sample, "backup"], { cwd: site.folder });
  site.command(["restore", "backup"]);
  await site.start();
  const page = await visitor();
  await open(page, "/archive/games/1");
  await expect(page.getByText("too large to show whole")).toBeVisible();
  await inspect(page, "archive-abridged");
  await open(page, "/analysis?game=archive-1");
  await expect(page.getByText("too large to show whole")).toBeVisible();
  await inspect(page, "analysis-abridged");
});

test("a page that is asked for too often says so, and comes back", async ({ member }) => {
  const page = await member("Vera", PHONE);
  await expect(async () => {
    await Promise.all(Array.from({ length: 10 }, () => page.request.get("/api/bot/online")));
    await page.goto("/api/bot/online");
    await expect(page.getByRole("heading", { name: /Too many requests/ })).toBeVisible({ timeout: 500 });
  }).toPass();
  await inspect(page, "too-many-requests");
  await page.getByRole("link", { name: "Back to the home page" }).click();
  await expect(page).toHaveURL("/");
});
