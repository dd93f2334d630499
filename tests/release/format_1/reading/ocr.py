def read(picture):
    return f"1+1={picture.width % 10}"
