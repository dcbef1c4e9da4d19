FREE_SHIPPING_CENTS = 5000
SHIPPING_CENTS = 490


def format_price(cents):
    return f"${cents / 100:.2f}"


def shipping_cents(subtotal_cents):
    """Orders of FREE_SHIPPING_CENTS or more ship free."""
    if subtotal_cents >= FREE_SHIPPING_CENTS:
        return 0
    return SHIPPING_CENTS
