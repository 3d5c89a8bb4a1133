"""The nouns, the state alphabets and the errors."""
