// Drives the built playground as a user would.

import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { openPage } from "../../../tests/browser.js";

/** Opens the page, and fails the test if it ever throws. */
export async function openPlayground(t) {
  const page = await openPage(t, fileURLToPath(new URL("../dist", import.meta.url)));
  const thrown = [];
  page.on("pageerror", (error) => thrown.push(error));
  t.after(() => assert.deepEqual(thrown, []));
  await page.setViewportSize({ width: 1440, height: 900 });
  await live(page);
  return page;
}

export const pane = (page, name) => page.getByRole("region", { name, exact: true });
export const token = (page, name) => page.getByRole("img", { name, exact: true });
export const click = (within, name) => within.getByRole("button", { name, exact: true }).click();
export const sees = (within, text) => within.getByText(text).first().waitFor();
export const live = (page) => sees(page, "Live: the scene is playing these rules.");

/** Replaces the whole of the rules. */
export async function write(page, text) {
  await page.getByRole("textbox", { name: "Rules" }).focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

/** Replaces the line that holds some text. */
export async function retype(page, old, line) {
  await page.locator(".cm-line", { hasText: old }).first().click();
  for (const key of ["End", "End", "Shift+Home", "Shift+Home"]) await page.keyboard.press(key);
  await page.keyboard.insertText(line);
}

/** Picks up a token, and gives a function that carries it so many cells' widths from where it stood. */
export async function grab(page, name) {
  const body = token(page, name).locator(".body");
  await body.hover();
  const { x, y, width, height } = await body.boundingBox();
  const cell = await page.locator(".board").evaluate((board) => board.getScreenCTM().a * 60);
  await page.mouse.down();
  return (across, down) => page.mouse.move(x + width / 2 + across * cell, y + height / 2 + down * cell);
}

export async function drag(page, name, across, down) {
  const carry = await grab(page, name);
  await carry(across, down);
  await page.mouse.up();
}
