from shop.errors import OutOfStock


def reserve(shelf, item, quantity):
    if shelf.get(item, 0) < quantity:
        raise OutOfStock(item)
    shelf[item] -= quantity
