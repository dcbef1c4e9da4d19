from shop.errors import OutOfStock
from shop.prices import shipping_cents
from shop.stock import reserve


def place_order(shelf, cart, card):
    subtotal = sum(line.cents * line.quantity for line in cart)
    try:
        for line in cart:
            reserve(shelf, line.item, line.quantity)
    except OutOfStock:
        return "sold out"
    card.charge(subtotal + shipping_cents(subtotal))
    return "paid"
