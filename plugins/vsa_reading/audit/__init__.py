"""`vsa audit-reader`: does what a reader sees in an answer depend on the sum before it?"""
