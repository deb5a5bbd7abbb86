"""The basics that every other part uses: arguments, files, caches and the schema."""

VERSION = "0.1.0"
