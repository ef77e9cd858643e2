import type { Page } from "@playwright/test";
import { atBothSizes, expect, inspect, open, press, secondTab, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

const score = (page: Page) => page.locator(".lines li strong").first();

atBothSizes((size) => {
  test("a rated game stops the engine and the explorer in every tab, until it is over", async ({ member }) => {
    const vera = await member("Vera", size);
    const tab = await secondTab(vera, "/analysis");
    await tab.getByLabel("Engine").check();
    await expect(score(tab)).toHaveText(/\d/);

    await Table.underWay(await member("Judit"), vera);
    await expect(tab.getByText("The engine is off until your rated game is over.")).toBeVisible();
    await expect(tab.getByRole("region", { name: "Opening explorer" })).toContainText("until your rated game is over");
    await expect(score(tab)).toBeEmpty();
    await expect.poll(() => tab.workers()).toEqual([]);
    await inspect(tab, "analysis-in-rated-game");
    const other = await secondTab(vera, "/play");
    await other.locator('label:has([name="opponent"][value="engine"])').click();
    await press(other, "Play");
    await expect(other.getByRole("main").getByRole("alert")).toContainText("until your rated game is over");

    await press(vera, "Resign");
    await press(vera, "Yes, resign");
    await expect(score(tab)).toHaveText(/\d/);
  });

  test("the engine searches nothing that the server has not allowed", async ({ visitor }) => {
    const page = await visitor(size);
    await page.route("**/form/look-up", (route) => route.fulfill({ status: 502, body: "<h1>Bad gateway</h1>" }));
    await open(page, "/analysis");
    await page.getByLabel("Engine").check();
    await expect(page.getByText("The server cannot be reached")).toBeVisible();
    expect(page.workers()).toEqual([]);
    await page.unrouteAll();
    await expect(score(page)).toHaveText(/\d/);
  });
});
