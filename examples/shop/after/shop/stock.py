def reserve(shelf, item, quantity):
    """Takes the items off the shelf, and says whether there were enough."""
    if shelf.get(item, 0) < quantity:
        return False
    shelf[item] -= quantity
    return True
