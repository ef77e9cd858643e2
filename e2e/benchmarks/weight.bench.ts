// What a first visit transfers. Run it against an optimised build: `KEMPELEN_PROGRAMS=../target/quick`.
import { open, test } from "../support/fixtures.ts";
import { Table } from "../support/table.ts";

test("the weight of a first visit", async ({ member, visitor }) => {
  const game = (await Table.againstEngine(await member("Vera"))).page.url();
  for (const [name, path] of Object.entries({ game, home: "/", analysis: "/analysis" })) {
    const page = await visitor();
    await open(page, path);
    await page.waitForLoadState("networkidle");
    const sizes = await page.evaluate(() =>
      performance
        .getEntries()
        .flatMap((entry) => (entry instanceof PerformanceResourceTiming ? entry.transferSize : [])),
    );
    console.log(
      `${name}: ${Math.round(sizes.reduce((sum, size) => sum + size) / 1000)} kB in ${sizes.length} requests`,
    );
  }
});
