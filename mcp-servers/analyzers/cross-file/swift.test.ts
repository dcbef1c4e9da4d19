import { expect, test } from "vitest";
import { said } from "../testing/hits.js";
import { found, hitsOf } from "./testing/check.js";

const files = {
  "Cart.swift": `struct Item {
  let name: String
  var count = 1
  var label: String { name }
}
protocol Priced {
  func price(in currency: String) -> Int
}
class Cart {
  private(set) var owner: String
  init(owner: String) { self.owner = owner }
  func add(_ item: Item, to list: String, quietly: Bool = false) {}
  func add(all items: Item...) {}
  func save(as name: String, done: () -> Void) {}
  enum State { case open, paid }
}
`,
  "More.swift": `extension Cart {
  func clearOut() {}
}
extension Cart.State {
  func describe(short: Bool) {}
}
extension Item: Priced {
  func price(in currency: String) -> Int { 0 }
}
extension String {
  func inCapitals() -> String { self }
}
`,
  "Till.swift": `func pay(name: String, owner other: Int) {
  let cart = Cart(owner: name.inCapitals())
  let item = Item(name: #"tea"#)
  cart.add(item, to: "wishes")
  cart.add(all: item, item)
  cart.save(as: cart.owner) { }
  cart.clearOut()
  Cart.State.paid.describe(short: true)
  let made = Cart.init(owner: "")
}
`,
};

const after = (path: string, from: string, to: string) => found(files, { [`${path}.swift`]: [from, to] });

test.each([
  ["Cart", "to list", "into list", "Till.swift:4 broken-call"],
  ["Cart", "to list", "_ list", "Till.swift:4 broken-call"],
  ["Cart", "_ item: Item, to list: String", "to list: String, _ item: Item", "Till.swift:4 broken-call"],
  ["Cart", "Bool = false", "Bool", "Till.swift:4 broken-call"],
  ["Cart", "Item...", "Item", "Till.swift:5 broken-call"],
  ["Cart", "done: ()", "owner: Item, done: ()", "Till.swift:6 broken-call"],
  ["Cart", ", done: () -> Void", "", "Till.swift:6 broken-call"],
  ["Cart", "init(owner:", "init(of owner:", "Till.swift:2 broken-call,Till.swift:9 broken-call"],
  ["Cart", "  var count", "  let size: Int\n  var count", "Till.swift:3 broken-call"],
  ["Cart", "open, paid", "open, settled", "Till.swift:8 missing-symbol"],
  ["Cart", "var owner", "var holder", "Cart.swift:11 missing-symbol,Till.swift:6 missing-symbol"],
  ["Cart", "Priced {", "Priced {\n  func tax() -> Int", "More.swift:7 missing-method"],
  ["Cart", "price(in", "price(for", "More.swift:8 missing-method"],
  ["More", "extension Cart {\n  func clearOut() {}\n}\n", "", "Till.swift:7 missing-symbol"],
  ["More", "short:", "brief:", "Till.swift:8 broken-call"],
  ["More", "inCapitals()", "inCapitals(all: Bool)", "Till.swift:2 broken-call"],
  // A newer library may have it.
  ["More", "inCapitals", "shouted", "Till.swift:2 missing-symbol?"],
])("in %s, `%s` as `%s` breaks %s", async (path, from, to, places) => {
  expect((await after(path, from, to)).join()).toBe(places);
});

test.each([
  ["Cart", "to list", "to place"],
  ["Cart", "_ item: Item, to", "first: Int = 0, _ item: Item, at: Int? = nil, to"],
  ["Cart", "done: () -> Void", "after: Int = 0, then done: @escaping () -> Void, failed: (() -> Void)? = nil"],
  ["Cart", "  func add(_ item: Item,", "  func add(_ item: Item, to: Int) {}\n  func add(_ item: Item, at: Int,"],
  [
    "Cart",
    "  var count",
    "  var note: String?\n  let id = 1\n  static var made: Int\n  @State var on: Bool\n  var count",
  ],
  ["Cart", "  var count", "  var size: Int { 1 }\n  var count"],
  ["Cart", "  var count", "  init(name: String) { self.name = name }\n  let size: Int\n  var count"],
  ["Cart", "protocol Priced {", "extension Priced { func tax() {} }\nprotocol Priced {\n  func tax()"],
  ["Cart", "Priced {", "Priced {\n  var name: String { get }"],
  ["More", "extension Cart {", "protocol Clearing {}\nextension Cart: Clearing {}\nextension Clearing {"],
  ["More", "extension Cart {", "extension Cart: View {}\nextension View {"],
  ["More", "extension Cart {", "typealias Basket = Cart\nextension Basket {"],
])("in %s, `%s` as `%s` breaks nothing", async (path, from, to) => {
  expect(await after(path, from, to)).toEqual([]);
});

test.each([
  ["Bool = false", "Bool", "lacks the argument `quietly` that `Cart.add` now needs"],
  ["to list", "into list", "passes `to`, which `Cart.add` no longer takes"],
  ["_ item: Item, to list: String", "to list: String, _ item: Item", "passes `to` in another place than"],
])("a finding for `%s` as `%s` names the label", async (from, to, title) => {
  expect((await hitsOf(files, { "Cart.swift": [from, to] }))[0]?.title).toContain(title);
});

test("a library may have an overload that an extension of its type loses", async () => {
  const old = "  func split(separator: Int) {}\n";
  const text = `extension String {\n  func split(by: Int) {}\n${old}}\nfunc f(s: String) { s.split(separator: 1) }\n`;
  expect(await found({ "A.swift": text }, { "A.swift": [old, ""] })).toEqual(["A.swift:4 broken-call?"]);
});

test("a static member that is added to a library's type has callers", async () => {
  const text = "extension URL {\n  static func home() {}\n}\nlet start = URL.home()\n";
  expect(await found({ "A.swift": text }, { "A.swift": ["home()", "home(of: Int)"] })).toEqual([
    "A.swift:4 broken-call",
  ]);
});

test("a label or a local variable that shares a removed name is no use of it", async () => {
  const text = `class Cart {
  var lastItem = 1
  func show(lastItem item: Int, x: Int?) {
    if let lastItem = x, lastItem > 1 { print(lastItem) }
    switch x { case .some(let lastItem): print(lastItem) }
    if case let .some(lastItem) = x { print(lastItem) }
    lastItem: while true { break lastItem }
    [1].map { lastItem in lastItem }
    run { } lastItem: { }
  }
}
`;
  expect(await found({ "Cart.swift": text }, { "Cart.swift": ["  var lastItem = 1\n", ""] })).toEqual([]);
});

test("unused names, a stale doc comment and a lost bracket are found", async () => {
  const text = `class Cart {
  /// - Parameter old: gone
  func f(new: Int) { let spare = 1; let shown = 2; print("\\(shown)") }
  private func helper() {}
  private func callAsFunction() {}
  @objc private func tapped() {}
}
`;
  expect(await said("unused-variable", {}, { "Cart.swift": text })).toEqual([
    "3: The variable `spare` is never used",
    "4: The function `helper` is never used",
  ]);
  expect(await said("stale-doc", {}, { "Cart.swift": text })).toHaveLength(1);
  expect(await said("syntax-error", {}, { "Cart.swift": text.replace("print(", "print((") })).toHaveLength(1);
});
