"""One module per command. Each has `register(commands)`, and imports the library only when it runs."""
