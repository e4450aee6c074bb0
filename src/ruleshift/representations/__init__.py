"""What a trunk learns without labels, and what can be read off any network's layers."""
