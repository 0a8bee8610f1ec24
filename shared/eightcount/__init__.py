"""The Eightcount library: files and arrays in, values out. No bus, database or network."""
