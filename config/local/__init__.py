"""Runs the site, with its own PostgreSQL and Redis, on one machine. Imports no Django settings."""
