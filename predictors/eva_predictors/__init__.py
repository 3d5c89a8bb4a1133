"""All that yields predictions: file formats, built-in models, commands and servers."""
