import type { Page } from "@playwright/test";
import { expect, open, press } from "./fixtures.ts";
import { Table } from "./table.ts";

export async function openBoard(page: Page, name: string): Promise<void> {
  await expect(async () => {
    await open(page, "/live");
    await expect(page.locator(".robot-status header")).toHaveText(`${name}Ready`, { timeout: 2000 });
  }).toPass();
}

export async function takeBoard(page: Page, opponent: string, colour: string): Promise<Table> {
  await page.getByLabel("Opponent").selectOption(opponent);
  await page.getByRole("combobox", { name: "Clock" }).selectOption({ label: "15+10" });
  await page.getByLabel("Colour").selectOption(colour);
  await press(page, "Join the queue");
  await page.getByText("It is your turn at the board").waitFor();
  await press(page, "Start the game");
  await page.waitForURL(/\/\w{8}$/);
  return new Table(page);
}

/** Opens the operator's page of the board called Hall, and returns the address of its tablet page. */
export async function operate(admin: Page): Promise<string> {
  await openBoard(admin, "Hall");
  await admin.getByRole("link", { name: "Operate" }).click();
  return (await admin.getByRole("link", { name: "the tablet page" }).getAttribute("href")) ?? "";
}
