def traces(run):
    return []
