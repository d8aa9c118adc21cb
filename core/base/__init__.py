"""What any part may use. It knows nothing of guilds."""
