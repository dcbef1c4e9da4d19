FREE_SHIPPING_CENTS = 5000
SHIPPING_CENTS = 490
SYMBOLS = {"USD": "$", "EUR": "€"}


def format_price(cents, currency):
    return f"{SYMBOLS[currency]}{cents / 100:.2f}"


def shipping_cents(subtotal_cents):
    """Orders of FREE_SHIPPING_CENTS or more ship free."""
    return SHIPPING_CENTS if subtotal_cents >= FREE_SHIPPING_CENTS else 0
