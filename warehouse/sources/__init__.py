"""Each kind of input is a source, which reads files into entries. None knows a database."""
