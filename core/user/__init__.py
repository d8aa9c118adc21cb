"""The user's own files: settings, registry, cache and the last-looked mark."""
