"""The plugins that come with ladlang. They load through the same hooks as any other."""
