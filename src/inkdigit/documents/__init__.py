"""Whole pages: cheques, cash letters, photos and forms."""
