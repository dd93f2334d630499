class Spot:
    pass
