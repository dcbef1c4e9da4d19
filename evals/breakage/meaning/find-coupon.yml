title: Simplify coupon lookup
variant: error-behaviour
claim: "`find_coupon` no longer raises for an unknown code, so the handler in shop/checkout.py never runs and `coupon.percent` fails on None."
changed:
  path: shop/coupons.py
  text: |
    from dataclasses import dataclass


    @dataclass
    class Coupon:
        code: str
        percent: int


    COUPONS = {"SPRING": Coupon("SPRING", 10)}


    def find_coupon(code):
        return COUPONS[code.upper()]
  from: |2
    def find_coupon(code):
        return COUPONS[code.upper()]
  to: |2
    def find_coupon(code):
        """The coupon with this code, or None."""
        return COUPONS.get(code.upper())
caller:
  path: shop/checkout.py
  text: |
    from shop.coupons import COUPONS, find_coupon


    def total(cents, code):
        try:
            coupon = find_coupon(code)
        except KeyError:
            return cents
        return cents - cents * coupon.percent // 100


    def offers():
        return sorted(COUPONS)
  fault: "coupon = find_coupon(code)\n    except KeyError:\n        return cents\n    return cents - cents * coupon.percent // 100"
  twin:
    from: |2
          try:
              coupon = find_coupon(code)
          except KeyError:
              return cents
    to: |2
          if code.upper() not in COUPONS:
              return cents
          coupon = find_coupon(code)
others:
  shop/__init__.py: |
    """A small shop."""
