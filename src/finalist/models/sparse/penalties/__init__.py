"""The penalties as users state them."""
