"""The field's methods. Each needs the groups that a label table states."""
