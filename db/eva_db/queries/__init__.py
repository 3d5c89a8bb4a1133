"""The store's queries, a module for each subject."""
