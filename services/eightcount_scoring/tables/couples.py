"""Couples."""
