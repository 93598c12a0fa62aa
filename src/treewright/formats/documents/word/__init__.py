"""Word's two formats, .docx and RTF, which share their fields and symbols."""
