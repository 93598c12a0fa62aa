"""The server's side of the page. The browser holds the document, and sends what is to change."""
