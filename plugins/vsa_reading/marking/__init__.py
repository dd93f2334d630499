"""What a teacher gets back: marked pages, a table of marks and a report."""
