"""The grammars of the language, as data files."""
