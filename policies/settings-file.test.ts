import { expect, test } from "vitest";
import { matchesGlob } from "../util/glob.js";
import { configSchema, deviationFor, deviationsSchema, operatorConfigSchema, parseSettings } from "./index.js";

const config = (text) => parseSettings(configSchema, text, "config.json");

test("letter case, CRLF, comments and a trailing comma change nothing", () => {
  expect(config('{\r\n\r\n// why\r\n"failOn": " Medium",\r\n}\r\n')).toEqual(config('{"failOn":"medium"}'));
  expect(config("")).toEqual(config("{}"));
});

test.each([
  ['{\n"failon": "low"}', 'config.json:2: unknown key "failon"; the nearest valid key is "failOn"'],
  ['{"build": {\n\n"flag": []}}', 'config.json:3: unknown key "build.flag"; the nearest valid key is "flags"'],
  ['{\n"failOn": "grave"}', /^config.json:2: failOn: .*"critical"/],
  ['{\n"ignore": ["a"\n"b"]}', "config.json:3: not valid JSON (comma expected)"],
  ['{"ignore": ["a"],\n"ignore": ["b"]}', 'config.json:2: the key "ignore" is given twice'],
  [`{"ignore":${"[".repeat(100_000)}`, "config.json:1: nested more than 32 deep"],
])("%#: a fault is named with its line", (text, message) => {
  expect(() => config(text)).toThrow(message);
});

test.each([
  ['"comand": "x"', 'config.json:2: unknown key "mcpServers.a.comand"'],
  ['"command": "x", "args": "-y"', "config.json:2: mcpServers.a.args: Invalid input: expected array"],
  ['"url": "http://localhost", "headers": []', "config.json:2: mcpServers.a.headers: Invalid input: expected record"],
])("a setting of several forms is held against the nearest: %s", (server, message) => {
  const text = `{"mcpServers": {"a": {\n${server}}}}`;
  expect(() => parseSettings(operatorConfigSchema, text, "config.json")).toThrow(message);
});

test("a deviation holds for its rule, path and function, through its last day", () => {
  const text =
    '{"deviations":[{"rule":"R-1","path":"src","function":"total","rationale":"r","owner":"o","expires":"2030-01-31"}]}';
  const { deviations } = parseSettings(deviationsSchema, text, "d.json");
  const waives = (finding, day = "2030-01-31") =>
    deviationFor(
      { ruleId: "r-1", path: "src/a.c", symbol: "Cart.total", ...finding },
      deviations,
      new Date(`${day}T23:00Z`),
    ) !== undefined;
  expect(waives({})).toBe(true);
  expect([
    waives({}, "2030-02-01"),
    waives({ symbol: "subtotal" }),
    waives({ path: "src2/a.c" }),
    waives({ ruleId: undefined }),
  ]).toEqual([false, false, false, false]);
});

test("globs match folders, dot files, literal brackets and Windows separators", () => {
  expect(matchesGlob("a/.b/c.ts", ["./a/"])).toBe(true);
  expect(matchesGlob("app/[id]/page.ts", ["app/[id]/page.ts"])).toBe(true);
  expect(matchesGlob("src/gen/a.ts", ["src\\gen"])).toBe(true);
  expect(matchesGlob("src/a.py", ["*.py"])).toBe(true);
  expect(matchesGlob("src/a.py", ["/a.py", "lib/*.py"])).toBe(false);
});
