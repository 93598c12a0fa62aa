"""Adding function tags, empty elements and antecedents to a finished tree."""
