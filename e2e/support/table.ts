import type { Locator, Page } from "@playwright/test";
import { Chess } from "chess.js";
import { choose, expect, open, press } from "./fixtures.ts";

/** A game's page, used as a person would use it. */
export class Table {
  readonly moves: Locator;
  readonly headline: Locator;

  constructor(readonly page: Page) {
    this.moves = page.locator(".moves button");
    this.headline = page.locator(".headline");
  }

  static async againstEngine(page: Page, { level = "1", clock = "600+5", side = "white", rated = true } = {}) {
    await open(page, "/");
    await choose(page, "opponent", "engine");
    await choose(page, "level", level);
    await choose(page, "clock", clock);
    await choose(page, "side", side);
    if (!rated) {
      await page.getByRole("checkbox", { name: "Rated" }).uncheck();
    }
    await press(page, "Play");
    await page.locator(".game").waitFor();
    return new Table(page);
  }

  cell(square: string): Locator {
    return this.page.locator(`[role=gridcell][data-square=${square}]`);
  }

  /** The position that the list of moves leads to, by another library's rules. */
  async position(): Promise<Chess> {
    const chess = new Chess();
    for (const san of await this.moves.allTextContents()) {
      chess.move(san);
    }
    return chess;
  }

  async awaitTurn(): Promise<void> {
    await expect(this.headline).toHaveText("Your move");
  }

  async click(from: string, to: string): Promise<void> {
    await this.cell(from).click();
    await this.cell(to).click();
  }

  async drag(from: string, to: string): Promise<void> {
    await this.cell(from).hover();
    await this.page.mouse.down();
    await this.cell(to).hover();
    await this.page.mouse.up();
  }

  /** Waits for the turn, and drags a move such as `e2e4`. */
  async play(uci: string): Promise<void> {
    await this.awaitTurn();
    await this.drag(uci.slice(0, 2), uci.slice(2));
  }

  async type(text: string): Promise<void> {
    await this.page.getByLabel("Type a move").fill(text);
    await this.page.keyboard.press("Enter");
  }
}
