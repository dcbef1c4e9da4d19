import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { onTestFinished } from "vitest";
import { findProgram } from "../../testing/installed.js";

const offline = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update"];

export async function openPage(options: BrowserContextOptions = {}): Promise<Page> {
  const args = ["--disable-gpu", "--disable-sync", ...offline];
  const browser = await chromium.launch({ executablePath: findProgram("chromium"), args });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  page.setDefaultTimeout(90_000);
  return page;
}

/** Kept only when `PROOFMARK_TEST_SCREENSHOTS` names a folder. */
export async function screenshot(page: Page, name: string): Promise<void> {
  const folder = process.env.PROOFMARK_TEST_SCREENSHOTS;
  if (!folder) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`), fullPage: true });
}
