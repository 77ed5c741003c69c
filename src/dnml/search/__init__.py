"""The one search over sizes and starts. It knows no family."""
