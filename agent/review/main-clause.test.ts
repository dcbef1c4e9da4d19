import { expect, test } from "vitest";
import { mainClause } from "./main-clause.js";

const paths = ["shop/cart.py", "shop/tax.py"];

test.each([
  ["Adds a discount to the cart, improving the user experience.", "Adds a discount to the cart."],
  ["Adds a discount to the cart, which was slow before.", "Adds a discount to the cart."],
  ["Rounds each price to cents for better accuracy.", "Rounds each price to cents."],
  ["Rounds each price to cents. This makes it faster.", "Rounds each price to cents."],
  ["Added a rounding function to the cart.py file to keep cents.", "Added a rounding function to keep cents."],
  ["Refactored the cart to hold coupons more neatly.", "Changed the cart to hold coupons."],
  ["This restructures the cart to hold coupons.", "This changes the cart to hold coupons."],
  ["Updates the copyright of movies in cart.py.", "Updates the copyright of movies."],
  ["Rounds each price in `shop/cart.py` and tax.py.", "Rounds each price."],
])("%j is shown as %j", (sentence, shown) => {
  expect(mainClause(sentence, paths)).toBe(shown);
});

test.each([
  "Adds a check to ensure that the cart is not empty.",
  "Adds support for card payments, shipping and refunds.",
  "Accepts a price as a number, string literal or name.",
  "Changes cart.py, and reads rates in rates.py.",
  "Moves rounding from cart.py to tax.py.",
  "Adds a check in cart.py's main function.",
  "Adds a test of the cart, and a helper that fills it.",
])("%j is kept whole", (sentence) => {
  expect(mainClause(sentence, paths)).toBe(sentence);
});
