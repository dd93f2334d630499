"""Label tables: reading them from users' files, and the datasets `labels_*`."""
