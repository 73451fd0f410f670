import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { canonicalIdentity } from "byname";
import canonicalize from "canonicalize";

import { BUILD, failure, seeded, textOf, workspace } from "./support/index.js";

/** The canonical text, or the code of the error. */
function outcome(identity) {
  try {
    return canonicalIdentity(identity);
  } catch (error) {
    return error.code ?? error;
  }
}

/** Returns how many were accepted. */
function assertAgreesWithRust(texts) {
  const input = texts.map((text) => `${JSON.stringify(text)}\n`).join("");
  const rust = execFileSync(join(BUILD, "examples/identities"), { input, maxBuffer: 2 ** 30 });
  const expected = textOf(rust).split("\n").slice(0, -1);
  assert.equal(expected.length, texts.length);
  texts.forEach((text, index) => assert.equal(outcome(text), expected[index], text));
  return expected.filter((line) => line.startsWith("{")).length;
}

const CHARACTERS = [
  ...'abzAZ09 _-.$/\\"\t\n\0\x7f\x85\xa0\xe9e\u0301\u0323\u212a\u2028\ufeff\ufb01\u1100\u1161😀\u{1fae9}',
];
const NUMBERS = [
  "0",
  "-0",
  "1.0",
  "1e2",
  "1E-7",
  "0.1",
  "-1.5e+3",
  "5e-324",
  "1e-400",
  "123456.789e3",
  "0.000001",
  "9007199254740991",
  "9007199254740992",
  "-90071992547409920e-1",
  "9007199254740993",
  "1e21",
  "1e400",
];

function randomJson({ below, pick, some }) {
  const space = () => pick(["", "", "", " ", "\r\n\t"]);
  const escaped = (text) =>
    text.replace(/[^]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  const string = () => {
    const text = some(4, () => pick(CHARACTERS.slice(0, below(9) ? -1 : undefined))).join("");
    return below(4) ? JSON.stringify(text) : `"${escaped(text)}"`;
  };
  const members = (depth) => some(3, () => `${space()}${string()}${space()}:${value(depth)}`);
  const value = (depth) => {
    const scalars = [
      string,
      () => pick(NUMBERS),
      () => `${below(1e6) / 997}`,
      () => pick(["true", "false", "null"]),
    ];
    const nested = [() => `[${some(3, () => value(depth + 1))}]`, () => `{${members(depth + 1)}}`];
    return space() + pick(depth < 4 ? [...scalars, ...nested] : scalars)() + space();
  };
  return `${space()}{${[...members(1), '"id":"kim"', ...members(1)]}}${space()}`;
}

test("random JSON has Rust's canonical form, or its error", () => {
  const random = seeded("json");
  const accepted = assertAgreesWithRust(Array.from({ length: 20_000 }, () => randomJson(random)));
  assert.ok(accepted > 10_000 && accepted < 19_000, accepted);
});

test("so has damaged JSON", () => {
  const random = seeded("damage");
  const damaged = () => {
    const text = [...randomJson(random).trim()];
    text.splice(
      1 + random.below(text.length),
      random.below(2),
      ...random.some(1, () => random.pick([...'{}[]",:\\u0e.-d8 '])),
    );
    return text.join("");
  };
  const deep = [7, 8].map((depth) => `{"id":"a","x":${"[".repeat(depth)}${"]".repeat(depth)}}`);
  const long = [4087, 4088].flatMap((length) => [
    `{"id":"${"a".repeat(length)}"}`,
    "é".repeat(length >> 1),
  ]);
  assert.ok(
    assertAgreesWithRust([...Array.from({ length: 20_000 }, damaged), ...deep, ...long]) > 1000,
  );
});

test("so have ids that resemble addresses", () => {
  const { below, pick, some } = seeded("ids");
  const mail = [
    "Kim",
    "Kim@Example.ORG",
    "kim@example.org",
    "J\u030c@É",
    "MailTo:",
    "%40",
    ..." <>@,;'?&:\u2003\u200b",
  ];
  const group = () =>
    pick(["0", "0", "0", "00", "1", "AB", "ffff", "FFFF", "0db8", "12345", "", "g"]);
  const ipv6 = () => {
    const groups = Array.from({ length: pick([8, 8, 7, 6, 5, 3, 2, 9]) }, group);
    if (below(2)) groups.splice(below(groups.length), below(2), "");
    return [
      ...groups,
      ...some(1, () => pick(["1.2.3.4", "255.0.0.10", "01.2.3.4", "256.1.1.1", "1.2.3"])),
    ].join(":");
  };
  const hardware = () =>
    Array.from({ length: pick([5, 6, 7, 8]) }, () => pick(["AA", "0b", "00", "Fe"])).join(
      pick([..."-:."]),
    );
  const makers = [
    () => some(6, () => pick(mail)).join(""),
    () => `${pick(mail)} <${some(3, () => pick(mail)).join("")}>`,
    ipv6,
    ipv6,
    hardware,
  ];
  const fixed = [
    "::",
    "::1",
    "::FFFF:102:304",
    "::1.2.3.4",
    "1.2.3.4",
    "AA-BB:CC-00-11-22",
    `age-secret-key-1${"q".repeat(58)}`,
  ];
  const ids = [...fixed, ...Array.from({ length: 40_000 }, () => pick(makers)())];
  assert.ok(assertAgreesWithRust(ids.map((id) => JSON.stringify({ id }))) > 20_000);
});

test("so have names that are typed as plain text", () => {
  const { pick, some } = seeded("typed");
  const marks = [
    ..."'\"“”«`.@＠ <>()[,!?%/{\ufffd",
    " @ ",
    "Kim ",
    "mailto:",
    ...Array(20).fill(""),
  ];
  const labels = [
    "example",
    "BÜCHER",
    "straße",
    "ｅx",
    "xn--bcher-kva",
    "例え",
    "пример",
    "a_b",
    "1",
  ];
  const domain = () => [pick(labels), ...some(2, () => pick(labels))].join(pick([..."...。"]));
  const typed = () =>
    ["kim", pick(["@", "@", ""]), domain(), ""].map((it) => pick(marks) + it).join("") +
    pick(marks);
  assert.ok(assertAgreesWithRust(Array.from({ length: 40_000 }, typed)) > 5000);
});

test("so have times, epochs and once values", () => {
  const { pick, some } = seeded("times");
  const date = () => [
    pick(["2027", "2028", "1970", "1969", "9999", "0099", "27"]),
    pick(["01", "02", "12", "13", "00"]),
    pick(["01", "29", "31", "00"]),
  ];
  const clock = () =>
    pick([..."Tt "]) +
    pick(["00:00", "23:59", "23:59:59.99", "09:30:15", "24:00", "12:00:60", "9:00", "01:02:03."]);
  const time = () =>
    date().join("-") +
    some(1, () => clock() + pick(["Z", "z", "+01:00", "-23:59", "+24:00", "", "Z "]));
  const once = () => pick(["AAECAwQFBgcICQoLDA0ODw", "-_ECAwQFBgcICQoLDA0ODx", "AA", 7]);
  const makers = [
    () => ({ after: time() }),
    () => ({ after: time(), until: time() }),
    () => ({ once: once() }),
    () => ({
      epoch: date()
        .slice(0, pick([1, 2, 3]))
        .join("-"),
    }),
  ];
  const texts = Array.from({ length: 10_000 }, () =>
    JSON.stringify({ id: "kim", ...pick(makers)() }),
  );
  assert.ok(assertAgreesWithRust(texts) > 1500);
});

test("so have generations, and no other name that starts with $", () => {
  const values = [...NUMBERS, "1", "65535", "65536", "-1", "1.5", "655.35e2", '"1"', "null", "[1]"];
  const names = ["$generation", "\\u0024generation", "$Generation", "$role", "$", "generation"];
  const others = ["", ',"!":1', ',"epoch":"27"', ',"$generation":2', ',"x":{"$generation":0}'];
  const texts = names.flatMap((name) =>
    values.flatMap((value) => others.map((other) => `{"id":"kim","${name}":${value}${other}}`)),
  );
  assert.ok(assertAgreesWithRust(texts) > 100);
  assert.equal(outcome({ id: "kim", $generation: 2 }), '{"$generation":2,"id":"kim"}');
});

test("so has every code point, in an id", () => {
  const points = Array.from({ length: 0x110000 }, (_, point) => point).filter(
    (point) => point >> 11 !== 0x1b,
  );
  const accepted = assertAgreesWithRust(
    points.map((point) => JSON.stringify({ id: `e${String.fromCodePoint(point)}` })),
  );
  // Unicode 15.0 has 149,186 characters, and 137,468 for private use.
  assert.ok(accepted > 286_000 && accepted <= 149_186 + 137_468, accepted);
});

test("objects in NFC have the canonical form of the package canonicalize", () => {
  const random = seeded("objects");
  const texts = Array.from({ length: 5000 }, () => outcome(randomJson(random))).filter((text) =>
    text.startsWith("{"),
  );
  assert.ok(texts.length > 2500);
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value;
  for (const text of texts) {
    const object = JSON.parse(text, reversed);
    assert.equal(canonicalIdentity(object), canonicalize(object));
    assert.equal(canonicalIdentity(object), text);
  }
});

test("what users type becomes what it does on the command line", () => {
  const cli = workspace();
  for (const [typed, id] of [
    [" Kim@Example.ORG ", "kim@example.org"],
    ["Kim Lee <kim@example.org>", "kim@example.org"],
    ["mailto:kim@example.org", "kim@example.org"],
    ["2001:DB8:0:0:0:0:0:1", "2001:db8::1"],
    ["AA-BB-CC-00-11-22", "aa:bb:cc:00:11:22"],
    ["Rene\u0301 Lee", "René Lee"],
  ]) {
    assert.equal(canonicalIdentity(typed), JSON.stringify({ id }));
    assert.equal(`${canonicalIdentity(typed)}\n`, textOf(cli.byname("identity", typed)));
  }
  for (const [typed, code, cause] of [
    ["a@example.org, b@example.org", "several-addresses", /array/],
    ['{"email": "kim@example.org"}', "invalid-identity", /\{"id":"kim@example.org"\}/],
    ["{id:kim@example.org}", "invalid-identity", /double quotes/],
    ['\'{"id":"kim"}\'', "invalid-identity", /inside quotes/],
    ["Kim Lee kim@example.org", "invalid-identity", /other text/],
    ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5", "invalid-identity", /SSH/],
    [
      "age1zvkyg2lqzraa2lnjvqej32nkuu0ues2s82hzrye869xeexvn73equnujwj",
      "invalid-identity",
      /recipient/,
    ],
    [`"age1${"q".repeat(58)}"`, "invalid-identity", /recipient/],
    [" ", "invalid-identity", /empty/],
  ]) {
    assert.throws(() => canonicalIdentity(typed), failure(code, cause));
    assert.throws(() => cli.byname("identity", typed), { status: 1 });
  }
});

test("only plain JSON is an identity, with a Date for after and until", () => {
  const time = new Date("2027-03-01T09:00:00.9+01:00");
  assert.equal(
    canonicalIdentity({ until: time, id: "a" }),
    '{"id":"a","until":"2027-03-01T08:00:00Z"}',
  );
  assert.equal(canonicalIdentity(runInNewContext('({ id: "a", x: [{}] })')), '{"id":"a","x":[{}]}');
  assert.equal(
    canonicalIdentity(JSON.parse('{"id":"a","__proto__":1}')),
    '{"__proto__":1,"id":"a"}',
  );

  const others = [
    new Map(),
    new Set(),
    NaN,
    Infinity,
    undefined,
    1n,
    time,
    () => 1,
    Symbol(),
    Array(1),
    new Uint8Array(1),
    new (class {})(),
    { after: time },
  ];
  for (const x of others)
    assert.throws(
      () => canonicalIdentity({ id: "a", x }),
      failure("invalid-identity", /plain JSON/),
    );
  assert.throws(
    () => canonicalIdentity({ id: "a", after: new Date(NaN) }),
    failure("invalid-time"),
  );
  assert.throws(
    () => canonicalIdentity({ id: "a", x: 2 ** 53 + 2 }),
    failure("invalid-identity", /2\^53/),
  );
  for (const lone of ["a\ud800", { id: "a", x: "\udc00" }]) {
    assert.throws(() => canonicalIdentity(lone), failure("invalid-identity", /surrogate/));
  }

  const circular = { id: "a" };
  circular.self = circular;
  const vast = [1, 2, 3, 4, 5, 6].reduce((inner) => Array(1000).fill(inner), 0);
  for (const x of [circular, vast])
    assert.throws(() => canonicalIdentity({ id: "a", x }), failure("too-large"));
});
