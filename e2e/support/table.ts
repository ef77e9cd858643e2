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
    await open(page, "/play");
    await choose(page, "opponent", "engine");
    await page.getByRole("combobox", { name: "Engine" }).selectOption(level);
    await choose(page, "clock", clock);
    await choose(page, "side", side);
    if (!rated) {
      await page.getByRole("checkbox", { name: "Rated" }).uncheck();
    }
    await press(page, "Play");
    await page.locator(".game").waitFor();
    return new Table(page);
  }

  /** Two members' pages at a game that has yet to begin. The first has White. */
  static async between(white: Page, black: Page, { clock = "900+10", rated = true } = {}): Promise<[Table, Table]> {
    await open(white, "/play");
    await choose(white, "opponent", "friend");
    await choose(white, "clock", clock);
    await choose(white, "side", "white");
    await white.getByRole("checkbox", { name: "Rated" }).setChecked(rated);
    await press(white, "Make a link");
    await open(black, await white.getByLabel("Send this link").inputValue());
    await press(black, "Accept");
    await Promise.all([white, black].map((page) => page.locator(".game[data-link=live]").waitFor()));
    return [new Table(white), new Table(black)];
  }

  /** The same, once both have moved. */
  static async underWay(...terms: Parameters<typeof Table.between>): Promise<[Table, Table]> {
    const [white, black] = await Table.between(...terms);
    await white.play("e2e4");
    await black.play("e7e5");
    await white.awaitTurn();
    return [white, black];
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
