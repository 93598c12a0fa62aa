"""CSV and TSV files: finding the header, reading the rows, and writing for spreadsheets."""
