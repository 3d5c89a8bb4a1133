"""The store: schema, migrations and the only SQL."""
