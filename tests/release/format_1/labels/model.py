def predict(image):
    red, _, blue = image.getpixel((0, 0))
    return {"pattern": "stripes" if red > blue else "bands"}
