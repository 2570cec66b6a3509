"""What the plugin declares. Nothing here imports an algorithm."""

PLUGIN = "ladlang_plugins.compare"
