"""HTML pages that need no other file. All text from a user is escaped."""
