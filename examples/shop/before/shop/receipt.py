from shop.prices import format_price


def receipt_line(line):
    return f"{line.quantity} x {line.item}: " + format_price(line.cents * line.quantity)
