"""Reads the spreadsheets that people have: CSV and xlsx."""
