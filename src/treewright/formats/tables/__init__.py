"""CSV, TSV and Excel files: finding the header, reading the rows, and writing for spreadsheets."""
