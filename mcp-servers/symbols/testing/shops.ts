/**
 * The same small program in each language: `Cart.total` with one parameter, a namesake in `Order`, and callers of
 * both. Lines that call the cart's method hold `7`; those that call the order's hold `8`.
 */
interface Shop {
  files: Record<string, string>;
  cart: string;
  /** The method's name and parameters, as they stand and with a second parameter. */
  header: [string, string];
}

const script = (end: string, type: (name: string) => string, doc = ""): Shop => ({
  cart: `src/cart.${end}`,
  header: [
    `${doc && "*/\n  "}total(tax${type("number")})`,
    `${doc && "* @param {number} fee */\n  "}total(tax${type("number")}, fee${type("number")})`,
  ],
  files: {
    [`src/cart.${end}`]: `export class Cart {\n  ${doc}total(tax${type("number")}) {\n    return round(tax);\n  }\n}\nfunction round(x${type("number")}) { return x; }\n`,
    [`src/order.${end}`]: `export class Order {\n  total(tax${type("number")}) { return tax; }\n}\n`,
    [`src/index.${end}`]: `export { Cart as Basket } from "./cart.js";\nexport * from "./order.js";\n`,
    [`app/pay.${end}`]: `import { Basket, Order } from "../src";
export function pay() {
  const cart = new Basket();
  // cart.total(0) in a comment
  new Order().total(8);
  return cart.total(7);
}
`,
  },
});

export const shops: Record<string, Shop> = {
  typescript: script("ts", (name) => `: ${name}`),
  tsx: script("tsx", (name) => `: ${name}`),
  javascript: script("js", () => "", "/** @param {number} tax */\n  "),
  c: {
    cart: "cart.h",
    header: ["total(int tax)", "total(int tax, int fee)"],
    files: {
      "cart.h":
        "static inline int round(int x) { return x; }\nstatic inline int total(int tax) {\n  return round(tax);\n}\n",
      "order.c": "static int total(int tax) { return tax; }\nint close(void) {\n  return total(8);\n}\n",
      "pay.c": '#include "cart.h"\nint pay(void) {\n  puts("total(0)");\n  return total(7);\n}\n',
    },
  },
  cpp: {
    cart: "cart.h",
    header: ["total(int tax)", "total(int tax, int fee)"],
    files: {
      "cart.h":
        "namespace shop {\nclass Cart {\n public:\n  int total(int tax) {\n    return round(tax);\n  }\n  int round(int x);\n};\n}\n",
      "order.h": "namespace shop {\nclass Order {\n public:\n  int total(int tax);\n};\n}\n",
      "pay.cpp":
        '#include "cart.h"\nusing namespace shop;\nint pay(std::unique_ptr<Cart> cart, const shop::Order &order) {\n  order.total(8);\n  return cart->total(7);\n}\n',
    },
  },
  csharp: {
    cart: "Shop/Cart.cs",
    header: ["total(int tax)", "total(int tax, int fee)"],
    files: {
      "Shop/Cart.cs":
        "namespace Shop;\npublic class Cart {\n  public int total(int tax) {\n    return round(tax);\n  }\n  int round(int x) => x;\n}\n",
      "Shop/Order.cs": "namespace Shop;\npublic class Order {\n  public int total(int tax) => tax;\n}\n",
      "App/Till.cs":
        "using Shop;\nnamespace App {\n  class Till {\n    List<Cart> Carts { get; }\n    void pay(Order order) {\n      order.total(8);\n      foreach (var cart in Carts) cart?.total(tax: 7);\n    }\n  }\n}\n",
    },
  },
  go: {
    cart: "shop/cart.go",
    header: ["Total(tax int)", "Total(tax, fee int)"],
    files: {
      "go.mod": "module example.com/m\n",
      "shop/cart.go": "package shop\ntype Cart struct{}\nfunc (c *Cart) Total(tax int) int {\n\treturn round(tax)\n}\n",
      "shop/order.go":
        "package shop\ntype Order struct{}\nfunc (o Order) Total(tax int) int { return tax }\nfunc Open() (*Cart, error) { return nil, nil }\nfunc round(x int) int { return x }\n",
      "pay.go":
        'package main\nimport s "example.com/m/shop"\nfunc pay(order s.Order) {\n\tcart, _ := s.Open()\n\torder.Total(8)\n\tcart.Total(7)\n}\n',
    },
  },
  java: {
    cart: "shop/Cart.java",
    header: ["total(int tax)", "total(int tax, Map<String, Integer> fee)"],
    files: {
      "shop/Cart.java":
        "package shop;\npublic class Cart {\n  public int total(int tax) {\n    return round(tax);\n  }\n  int round(int x) { return x; }\n}\n",
      "shop/Order.java":
        "package shop;\npublic class Order {\n  public int total(int tax) { return tax; }\n  public Optional<Cart> cart() { return null; }\n}\n",
      "app/Till.java":
        "package app;\nimport shop.Order;\nclass Till {\n  Order order;\n  void pay() {\n    order.total(8);\n    this.order.cart().get().total(7);\n  }\n}\n",
    },
  },
  kotlin: {
    cart: "shop/Cart.kt",
    header: ["total(tax: Int)", "total(tax: Int, fee: Int)"],
    files: {
      "shop/Cart.kt":
        "package shop\nclass Cart {\n  fun total(tax: Int): Int {\n    return round(tax)\n  }\n}\nfun round(x: Int) = x\n",
      "shop/Order.kt": "package shop\nclass Order {\n  fun total(tax: Int) = tax\n}\n",
      "app/Till.kt":
        "package app\nimport shop.*\nclass Till(val order: Order) {\n  fun pay() {\n    val cart = Cart()\n    order.total(8)\n    cart.total(7)\n  }\n}\n",
    },
  },
  php: {
    cart: "src/Cart.php",
    header: ["total($tax)", "total($tax, $fee)"],
    files: {
      "src/Cart.php":
        "<?php\nnamespace Shop;\nclass Cart {\n  public function total($tax) {\n    return $this->round($tax);\n  }\n  function round($x) { return $x; }\n}\n",
      "src/Order.php": "<?php\nnamespace Shop;\nclass Order {\n  public function total($tax) { return $tax; }\n}\n",
      "app/Till.php":
        "<?php\nnamespace App;\nuse Shop\\Cart as Basket;\nclass Till {\n  function __construct(private Basket $cart) {}\n  function pay(\\Shop\\Order $order) {\n    $order->total(8);\n    $this->cart->total(7);\n  }\n}\n",
    },
  },
  python: {
    cart: "shop/cart.py",
    header: ["total(self, tax)", "total(self, tax, *, fee)"],
    files: {
      "shop/__init__.py": "from .cart import Cart\n",
      "shop/cart.py":
        "class Cart:\n    def total(self, tax):\n        return round(tax)\n\ndef round(x):\n    return x\n",
      "shop/order.py": "class Order:\n    def total(self, tax):\n        return tax\n",
      "till.py":
        "import shop.order\nfrom shop import Cart as Basket\nclass Till:\n    def __init__(self, cart: Basket | None):\n        self.cart = cart\n    def pay(self):\n        shop.order.Order().total(8)\n        self.cart.total(7)\n",
    },
  },
  ruby: {
    cart: "lib/cart.rb",
    header: ["total(tax)", "total(tax, fee:)"],
    files: {
      "lib/cart.rb":
        "module Shop\n  class Cart\n    def total(tax)\n      round(tax)\n    end\n    def round(x) = x\n  end\nend\n",
      "lib/order.rb": "class Order\n  def total(tax)\n    tax\n  end\nend\n",
      "till.rb":
        "class Till\n  def initialize\n    @cart = Shop::Cart.new\n  end\n  def pay\n    Order.new.total(8)\n    @cart.total 7 if @cart\n  end\nend\n",
    },
  },
  rust: {
    cart: "shop/src/cart.rs",
    header: ["total(&self, tax: u32)", "total(&self, tax: u32, fee: u32)"],
    files: {
      "shop/Cargo.toml": '[package]\nname = "my-shop"\n',
      "shop/src/lib.rs":
        "mod cart;\npub use crate::cart::*;\npub struct Order;\nimpl Order {\n    pub fn total(&self, tax: u32) -> u32 { tax }\n}\n",
      "shop/src/cart.rs":
        "pub struct Cart;\nimpl Cart {\n    pub fn open() -> Result<Self, Error> { Ok(Cart) }\n    pub fn total(&self, tax: u32) -> u32 {\n        round(tax)\n    }\n}\nfn round(x: u32) -> u32 { x }\n",
      "app/src/main.rs":
        'use my_shop::{Cart, Order};\nfn pay(order: &Order) {\n    let cart = Cart::open()?;\n    order.total(8);\n    println!("{}", cart.total(7));\n}\n',
    },
  },
  swift: {
    cart: "Sources/Shop/Cart.swift",
    header: ["total(_ tax: Int)", "total(_ tax: Int, fee: Int)"],
    files: {
      "Sources/Shop/Cart.swift":
        "struct Cart {\n  func total(_ tax: Int) -> Int {\n    return round(tax)\n  }\n  func round(_ x: Int) -> Int { x }\n}\n",
      "Sources/Shop/Order.swift": "final class Order {\n  func total(_ tax: Int) -> Int { tax }\n}\n",
      "Sources/Shop/Till.swift":
        'func pay(with basket: Cart?) {\n  guard let cart = basket else { return }\n  _ = Order().total(8)\n  print("\\(cart.total(7)) is not total(0)")\n}\n',
    },
  },
};

/** `path:line` of each line that matches. */
export const placesOf = (files: Record<string, string>, pattern: RegExp): string[] =>
  Object.entries(files).flatMap(([path, text]) =>
    text.split("\n").flatMap((line, index) => (pattern.test(line) ? [`${path}:${index + 1}`] : [])),
  );
