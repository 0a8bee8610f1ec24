"""Backup and restore, which span every service and so belong to none."""
