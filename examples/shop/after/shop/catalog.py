from shop.prices import format_price


def label(product):
    return f"{product.name} " + format_price(product.cents, product.currency)
