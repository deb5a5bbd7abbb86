"""Scripts that read one request as JSON, and print one reply. They do not import pbrpy."""
