"""Tables in, predictions out, and the saved-model format."""
