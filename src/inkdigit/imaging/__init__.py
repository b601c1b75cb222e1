"""Loading and cutting pictures. No models here."""
