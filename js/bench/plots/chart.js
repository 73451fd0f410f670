// @ts-check
// Ratios as bars on a logarithmic scale, in SVG.

/** @typedef {{ label: string, ratios: number[] }} Item */

const [WIDTH, LEFT, RIGHT, TOP] = [880, 430, 830, 56];
const [BAR, GAP] = [12, 9];
/** They stay apart for every kind of colour blindness. */
const COLOURS = ["#0072b2", "#e69f00", "#009e73"];
const STEPS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500];

/** @type {(x: number, y: number, words: string | number, anchor?: string) => string} */
function text(x, y, words, anchor = "start") {
  const escaped = String(words).replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  return `<text x="${x}" y="${y}" dy=".35em" text-anchor="${anchor}">${escaped}</text>`;
}

/** @type {(x: number, y: number, width: number, height: number, fill: string) => string} */
const box = (x, y, width, height, fill) =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;

/**
 * @param {string} title
 * @param {string[]} series The name of each of an item's ratios, if it has several.
 * @param {Item[]} items
 * @returns {string}
 */
export function chart(title, series, items) {
  const all = items.flatMap(({ ratios }) => [1, ...ratios]);
  if (!all.every((ratio) => ratio > 0)) throw new Error(`${title}: a figure is missing`);
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const steps = STEPS.filter((_, at) => !(STEPS[at + 1] <= least || STEPS[at - 1] >= most));
  const span = Math.log(steps[steps.length - 1] / steps[0]);
  /** @type {(ratio: number) => number} */
  const xOf = (ratio) => Math.round(LEFT + ((RIGHT - LEFT) * Math.log(ratio / steps[0])) / span);

  let y = TOP;
  const bars = items.flatMap(({ label, ratios }) => {
    const [top, height] = [y, BAR * ratios.length];
    y += height + GAP;
    const end = Math.max(...[1, ...ratios].map(xOf));
    return [
      text(LEFT - 10, top + height / 2, label, "end"),
      ...ratios.flatMap((ratio, at) => {
        const [from, to] = [xOf(Math.min(1, ratio)), xOf(Math.max(1, ratio))];
        return [
          box(from, top + BAR * at, Math.max(1, to - from), BAR - 1, COLOURS[at]),
          text(
            end + 5,
            top + BAR * (at + 0.5),
            ratio < 10 ? ratio.toPrecision(2) : Math.round(ratio),
          ),
        ];
      }),
    ];
  });

  const grid = steps.flatMap((step) => [
    box(xOf(step), TOP - 6, 1, y - TOP + 6, step === 1 ? "gray" : "gainsboro"),
    text(xOf(step), y + 10, step, "middle"),
  ]);
  const legend = series.flatMap((name, at) => [
    box(LEFT + 100 * at, 30, 10, 12, COLOURS[at]),
    text(LEFT + 100 * at + 14, 36, name),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${y + 26}" font-family="sans-serif" font-size="12">`,
    box(0, 0, WIDTH, y + 26, "white"),
    `<g font-weight="bold">${text(LEFT, 14, title)}</g>`,
    ...[grid, legend, bars].flat(),
    "</svg>\n",
  ].join("\n");
}
