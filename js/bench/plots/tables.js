// @ts-check
// Figures from the manual's tables, so that each figure is written down only once.

import { readFileSync } from "node:fs";

/** @typedef {Record<string, string>} Row Each cell, under its column's heading. */

/**
 * The rows of every table in one section of a page.
 *
 * @param {string} page
 * @param {string} heading
 * @returns {Row[]}
 */
export function rowsOf(page, heading) {
  const text = readFileSync(new URL(`../../../docs/${page}`, import.meta.url), "utf8");
  const section = text.split(/^## /m).find((part) => part.startsWith(`${heading}\n`));
  if (!section) throw new Error(`${page} has no section ${heading}`);
  return (section.match(/(^\|.*\n)+/gm) ?? []).flatMap((table) => {
    const lines = table.trim().split("\n");
    const [names, , ...rows] = lines.map((line) => line.split("|").map((cell) => cell.trim()));
    return rows.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]])));
  });
}

/**
 * The numbers in `column` of the first row that contains `text` and has such a column.
 *
 * @param {Row[]} rows
 * @param {string} text
 * @param {string} column The start of the column's heading.
 * @returns {number[]}
 */
export function find(rows, text, column) {
  for (const row of rows.filter((row) => Object.values(row).join("|").includes(text))) {
    const name = Object.keys(row).find((name) => name.startsWith(column));
    if (name) return numbersIn(row[name]);
  }
  throw new Error(`no row with ${text} has the column ${column}`);
}

/**
 * @param {string} cell
 * @returns {number[]}
 */
export function numbersIn(cell) {
  return (cell.match(/\d+(,\d{3})*(\.\d+)?/g) ?? []).map((it) => Number(it.replaceAll(",", "")));
}
