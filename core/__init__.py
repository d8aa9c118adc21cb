"""Everything guildboard does that needs no screen."""
